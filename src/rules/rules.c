#include "base/nearest.h"
#include "format/fixed/fixed.h"
#include "rules/file.h"
#include "rules/step.h"

#include <unistd.h>

static bool is_assigned(const struct variable *variable)
{
    return variable->assigned[SECTION_START] || variable->assigned[SECTION_DOCUMENT] ||
           variable->assigned[SECTION_FINISH];
}

static bool is_inherited_from_records(const struct variable *variable)
{
    return variable->inherited[SECTION_DOCUMENT] || variable->inherited[SECTION_FINISH];
}

static bool list_inputs(struct rules *rules, struct error *error)
{
    struct program *program = &rules->program;
    struct names *inputs = &rules->inputs;
    size_t count = program_variable_count(program);
    if (!(inputs->items = arena_array(&program->arena, count, sizeof *inputs->items, error)))
        return false;
    for (size_t i = BUILT_IN_VARIABLES; i < count; i++) {
        if (is_inherited_from_records(program_variable(program, i)))
            inputs->items[inputs->count++] = program_variable(program, i)->name;
    }
    return true;
}

struct rules *rules_compile(const char *path, const struct rules_host *host, struct error *error)
{
    struct rules *rules = memory_allocate(1, sizeof *rules, error);
    if (!rules)
        return NULL;
    *rules = (struct rules){{&rules_step_operations}, TURNSTILE_INITIALIZER, {*host}};
    if (program_compile(&rules->program, path, error) && list_inputs(rules, error))
        return rules;
    rules_destroy(rules);
    return NULL;
}

struct names rules_inputs(const struct rules *rules)
{
    return rules->inputs;
}

bool rules_call(const struct rules *rules, size_t lookup)
{
    return rules->program.callees[lookup].variables != NULL;
}

static uint8_t form_of_column(const struct program *program, const struct column *column)
{
    return column->is_added && !column->follows_input ? form_of_marks(column->marks, &program->notation) : 0;
}

static bool find_column(const struct program *program, const struct schema *schema, struct variable *variable,
                        struct inflow *inflow, struct error *error)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct column *column = &schema->columns[i];
        if ((column->hidden && !column->is_part) || !text_equal(column->name, variable->name))
            continue;
        if (variable->column != NO_COLUMN)
            return fail_usage(error, "two columns are named %s", quoted(variable->name).text);
        inflow->column = variable->column = schema_current(schema, i);
        inflow->marks[false] = form_of_column(program, schema_origin(schema, i, false));
        inflow->marks[true] = form_of_column(program, schema_origin(schema, i, true));
    }
    return true;
}

/* A member that the first records lack, though later ones may have it. */
static bool is_guess(const struct column *column)
{
    return column->is_part && !memchr(column->name.data, '.', column->name.length);
}

/* It is empty, as the language says, but it is far more often a slip. Only in --add is it an error. */
static bool report_unset(const struct rules *rules, const struct schema *schema,
                         const struct variable *variable, struct error *error)
{
    const struct program *program = &rules->program;
    const struct observer *observer = program->host.observer;
    struct nearest nearest = {.wanted = variable->name};
    for (size_t i = 0; i < schema->count; i++) {
        if (!is_guess(&schema->columns[i]))
            nearest_offer(&nearest, schema->columns[i].name);
    }
    for (size_t i = BUILT_IN_VARIABLES; i < program_variable_count(program); i++) {
        if (is_assigned(program_variable(program, i)))
            nearest_offer(&nearest, program_variable(program, i)->name);
    }
    if (!variable->place && variable->column == NO_COLUMN) {
        fail_usage(error, "--add names %s, which is no column and no variable of %s",
                   quoted(variable->name).text, program->script.name);
        return nearest_hint(&nearest, error);
    }
    struct error warning = {0};
    nearest_hint(&nearest, &warning);
    const struct error hint = warning;
    fail(&warning, "warning: %s: %s is never set, and %s%s%s",
         script_locate(&program->script, variable->place).text, quoted(variable->name).text,
         variable->column == NO_COLUMN ? "is no column, so it is empty" : "none of the first records has it",
         *hint.hint ? "; " : "", hint.hint);
    if (observer->trace)
        observer->trace(observer->context, warning.message);
    return true;
}

/* Sets `carries` if a value can pass from one record to the next, or to FINISH. */
static bool bind_variables(struct rules *rules, const struct schema *schema, size_t sparse_columns,
                           bool *carries, struct error *error)
{
    enum { MOST_WARNINGS = 10 };
    struct program *program = &rules->program;
    size_t count = program_variable_count(program), warnings = 0;
    if (!(rules->inflows = arena_array(&program->arena, count, sizeof *rules->inflows, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct variable *variable = program_variable(program, i);
        if (!is_inherited_from_records(variable))
            continue;
        struct inflow *inflow = &rules->inflows[rules->inflow_count];
        if (i >= BUILT_IN_VARIABLES && !find_column(program, schema, variable, inflow, error))
            return false;
        bool is_unseen = variable->column == NO_COLUMN ||
                         (variable->column < sparse_columns && is_guess(&schema->columns[variable->column]));
        if (i >= BUILT_IN_VARIABLES && is_unseen && !is_assigned(variable) &&
            (!variable->place || warnings++ < MOST_WARNINGS) && !report_unset(rules, schema, variable, error))
            return false;
        if (variable->column != NO_COLUMN) {
            rules->inflow_count++;
            inflow->holder = variable->holder;
            inflow->is_copied = variable->inherited[SECTION_FINISH];
            inflow->may_linger = variable->column < sparse_columns && is_assigned(variable) &&
                                 schema->columns[variable->column].is_part;
            *carries |= inflow->is_copied || inflow->may_linger;
        } else if (i == HOLDER_RECORD) {
            *carries |= variable->inherited[SECTION_FINISH];
        } else {
            *carries |= variable->assigned[SECTION_DOCUMENT];
        }
    }
    return true;
}

static bool bind_record(struct rules *rules, const struct reader *reader, struct error *error)
{
    struct program *program = &rules->program;
    const struct variable *variable = program_variable(program, HOLDER_RECORD);
    if (!is_inherited_from_records(variable))
        return true;
    if (!reader || reader->format == FORMAT_XLSX) {
        fail_usage(error, "these records have no bytes for %%%%RECORD to hold");
        error_hint(error, "use the variables of their columns");
        return script_place(&program->script, variable->place, error);
    }
    rules->reader = reader;
    const struct fixed_reader *fixed =
        reader->format == FORMAT_FIXED ? (const struct fixed_reader *)reader : NULL;
    if (!fixed || fixed->layout.framing == FRAMING_LINES)
        return true;
    return program_page(program, fixed->encoding, &rules->record_page, error);
}

static bool all_follows_input(const struct rules *rules)
{
    const struct program *program = &rules->program;
    unsigned forms = 0;
    for (size_t i = 0; i < rules->inflow_count; i++)
        forms |= rules->inflows[i].marks[false] | rules->inflows[i].marks[true];
    for (size_t i = 0; i < program->host.lookup_count; i++) {
        const struct lookup *lookup = program->host.lookups[i].lookup;
        for (size_t j = 0; rules_call(rules, i) && j < lookup->added_count; j++)
            forms |= form_of_marks(lookup->added[j].column.marks, &program->notation);
    }
    return !forms;
}

static bool bind_additions(struct rules *rules, struct schema *schema, struct error *error)
{
    struct program *program = &rules->program;
    struct added *added = arena_array(&program->arena, program->addition_count, sizeof *added, error);
    if (!added)
        return false;
    const bool follows_input = all_follows_input(rules);
    for (size_t i = 0; i < program->addition_count; i++) {
        const struct addition *addition = &program->additions[i];
        added[i].column =
            (struct column){.name = addition->name, .width = addition->width, .follows_input = follows_input};
        /* A rule's text may come from any file. */
        added[i].column.marks.semicolons = true;
    }
    rules->answers =
        (struct lookup){.plan = &rules->plan, .added = added, .added_count = program->addition_count};
    rules->schema = schema;
    return lookup_columns_init(&rules->columns, &rules->answers, schema, &program->arena, error);
}

/* A file that cannot be read is reported when it is loaded, with its place in the rules. */
static bool note_sources(const struct program *program, struct error *error)
{
    struct outputs *outputs = program->host.outputs;
    if (!outputs)
        return true;
    if (!outputs_note_source(outputs, program->script.name, false, "the rule file: its rules", error))
        return false;
    for (size_t i = 0; i < BUFFER_COUNT(&program->inserts, struct insert); i++) {
        if (!outputs_note_source(outputs, BUFFER_ITEMS(&program->inserts, struct insert)[i].path, false,
                                 "a file of <INPUT>: its lines", error))
            return false;
    }
    for (size_t i = 0; i < program_file_count(program); i++) {
        const struct origin *origin = &program_file(program, i)->origin;
        if (origin->kind == ORIGIN_FILE && origin->binding.path && access(origin->binding.path, R_OK) == 0 &&
            !outputs_note_source(outputs, origin->binding.path, false, NULL, error))
            return false;
    }
    return true;
}

bool rules_bind(struct rules *rules, const struct stream *input, const struct reader *reader,
                struct schema *schema, struct error *error)
{
    struct program *program = &rules->program;
    const struct options *options = program->host.options;
    struct spelling *spelling = &rules->plan.spellings[SIDE_INPUT];
    rules->plan.options = options;
    rules->plan.existing = (enum existing)options_number(options, OPTION_EXISTING, EXISTING_RENAME);
    bool carries = program->updates, is_sparse = reader && format_stays(reader->format, FORMAT_JSON);
    if (!(rules->kernels = kernels_choose(error)) ||
        !spelling_read(spelling, options, SIDE_INPUT, &program->arena, error))
        return false;
    program->notation = spelling->notation;
    program->notation.semicolons = input->semicolons;
    if (!bind_variables(rules, schema, is_sparse ? input->schema.count : 0, &carries, error) ||
        !bind_record(rules, reader, error) || !bind_additions(rules, schema, error) ||
        !note_sources(program, error))
        return false;
    rules->step.order = carries ? &rules->order : NULL;
    return true;
}

static bool check_writer(const struct rules *rules, const struct writer *writer, struct error *error)
{
    const struct program *program = &rules->program;
    bool has_lines =
        writer->format == FORMAT_LINES || (writer->format == FORMAT_FIXED && fixed_writes_lines(writer));
    if (program->inserts.length && !has_lines) {
        fail_usage(error, "lines can follow a record only where the output is lines");
        error_hint(error, "read the input with --format lines, or with a --layout");
        return script_place(&program->script, BUFFER_ITEMS(&program->inserts, struct insert)->place, error);
    }
    for (size_t i = 0; writer->operations->measure && i < program->addition_count; i++) {
        const struct column *column = &rules->schema->columns[rules->columns.first + i];
        if (column->width || column->hidden)
            continue;
        fail_usage(error, "the width of %s cannot be known before the rules have run",
                   quoted(column->name).text);
        return error_hint(error, "give it one, as in --add name:30");
    }
    return true;
}

static bool suit_writers(struct rules *rules, struct writer *const *writers, size_t count,
                         struct error *error)
{
    struct lookup *answers = &rules->answers;
    bool all_delimited = count > 0;
    answers->table.separator = (char)(count && writers[0]->separator ? writers[0]->separator : ',');
    for (size_t i = 0; i < count; i++) {
        if (!check_writer(rules, writers[i], error))
            return false;
        answers->wishes.keeps_kinds |= writers[i]->keeps_kinds;
        all_delimited &= format_stays(writers[i]->format, FORMAT_CSV);
    }
    rules->writes_commas = all_delimited && rules->program.notation.decimal == DECIMAL_COMMA;

    const size_t slots = FIRST_ADDED_SLOT + answers->added_count;
    const struct cell empty = cell_empty(CELL_TEXT),
                      **cells = arena_array(&rules->program.arena, slots, sizeof(struct cell *), error);
    const struct row_shape shape = row_shape_of(slots, 0, false);
    struct row *row = cells ? arena_take(&rules->program.arena, shape.size, error) : NULL;
    if (!row)
        return false;
    for (size_t slot = 0; slot < slots; slot++)
        cells[slot] = &empty;
    row_pack(row, shape, cells, slots, 0, answers->table.separator);
    answers->miss_row = row;
    return true;
}

static bool run_section(struct rules *rules, enum section section, struct error *error)
{
    rules->machine.error = error;
    bool ok = machine_run(&rules->machine, section);
    machine_tell(&rules->machine);
    return ok;
}

bool rules_start(struct rules *rules, struct writer *const *writers, size_t writer_count, struct error *error)
{
    struct program *program = &rules->program;
    if (!suit_writers(rules, writers, writer_count, error))
        return false;
    for (size_t i = 0; i < program->host.lookup_count; i++) {
        if (rules_call(rules, i) &&
            !callee_open(&program->callees[i], program->host.lookups[i].lookup, &program->arena, error))
            return false;
    }
    for (size_t i = 0; i < program_file_count(program); i++) {
        struct file *file = program_file(program, i);
        if (!file_load(file, program, error))
            return false;
        rules->figures.table_rows += file->lookup ? file->lookup->rows_kept : 0;
    }
    return machine_init(&rules->machine, program, NULL, error) && run_section(rules, SECTION_START, error);
}

struct step *rules_step(struct rules *rules)
{
    return &rules->step;
}

bool rules_finish(struct rules *rules, struct error *error)
{
    bool ok = run_section(rules, SECTION_FINISH, error);
    for (size_t i = 0; ok && i < program_file_count(&rules->program); i++)
        ok = file_save(program_file(&rules->program, i), error);
    return ok;
}

struct rules_figures rules_figures(const struct rules *rules)
{
    struct rules_figures figures = rules->figures;
    figures.records = rules->records;
    figures.matched += rules->machine.matched;
    figures.missed += rules->machine.missed;
    figures.updated = rules->machine.updated;
    figures.is_parallel = !rules->step.order;
    return figures;
}

void rules_destroy(struct rules *rules)
{
    if (!rules)
        return;
    machine_release(&rules->machine);
    program_release(&rules->program);
    memory_free(rules);
}
