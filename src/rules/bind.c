/* Ties the rules' variables to the input's columns, and so learns whether records must go in order. */
#include "base/nearest.h"
#include "format/fixed/fixed.h"
#include "rules/file.h"
#include "rules/step.h"

static bool is_assigned(const struct variable *variable)
{
    return variable->assigned[SECTION_START] || variable->assigned[SECTION_DOCUMENT] ||
           variable->assigned[SECTION_FINISH];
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
        if (!variable_is_inherited(variable))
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
    if (!variable_is_inherited(variable))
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
        !bind_record(rules, reader, error) || !bind_additions(rules, schema, error))
        return false;
    rules->step.order = carries ? &rules->order : NULL;
    return true;
}
