#include "format/fixed/fixed.h"
#include "rules/file.h"
#include "rules/step.h"

#include <unistd.h>

static bool list_inputs(struct rules *rules, struct error *error)
{
    struct program *program = &rules->program;
    struct names *inputs = &rules->inputs;
    size_t count = program_variable_count(program);
    if (!(inputs->items = arena_array(&program->arena, count, sizeof *inputs->items, error)))
        return false;
    for (size_t i = BUILT_IN_VARIABLES; i < count; i++) {
        if (variable_is_inherited(program_variable(program, i)))
            inputs->items[inputs->count++] = program_variable(program, i)->name;
    }
    return true;
}

/* A file that cannot be read is reported when it is loaded, with its place in the rules. */
static const char *readable_path(const struct file *file)
{
    const char *path = file->origin.binding.path;
    return file->origin.kind == ORIGIN_FILE && path && access(path, R_OK) == 0 ? path : NULL;
}

static bool note_sources(const struct program *program, struct error *error)
{
    struct outputs *outputs = program->host.outputs;
    if (!outputs)
        return true;
    if (!outputs_note_source(outputs, program->script.name, false, "a rule file, which", error))
        return false;
    for (size_t i = 0; i < BUFFER_COUNT(&program->inserts, struct insert); i++) {
        if (!outputs_note_source(outputs, BUFFER_ITEMS(&program->inserts, struct insert)[i].path, false,
                                 "a file of <INPUT>: its lines", error))
            return false;
    }
    for (size_t i = 0; i < program_file_count(program); i++) {
        const char *path = readable_path(program_file(program, i));
        if (path && !outputs_note_source(outputs, path, false, NULL, error))
            return false;
    }
    return true;
}

struct rules *rules_compile(const char *path, const struct rules_host *host, struct error *error)
{
    struct rules *rules = memory_allocate(1, sizeof *rules, error);
    if (!rules)
        return NULL;
    *rules = (struct rules){{&rules_step_operations}, TURNSTILE_INITIALIZER, {*host}};
    if (program_compile(&rules->program, path, error) && list_inputs(rules, error) &&
        note_sources(&rules->program, error))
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

bool rules_open_outputs(struct rules *rules, struct error *error)
{
    const struct program *program = &rules->program;
    for (size_t i = 0; i < program_file_count(program); i++) {
        struct file *file = program_file(program, i);
        struct output_request request = {readable_path(file), "UPDATE", .is_table = true};
        if (file->is_updated && request.path &&
            !(file->output = outputs_open(program->host.outputs, &request, error)))
            return false;
    }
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
        answers->wishes.keeps_kinds |= format_of(writers[i]->format)->keeps_kinds;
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
            !inquiry_open(&program->callees[i].inquiry, program->host.lookups[i].lookup, NULL, error))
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
