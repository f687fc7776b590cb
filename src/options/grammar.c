/* One function reads each rule of the grammar, which stands above it. */
#include "options/grammar.h"

enum { WIDEST_COLUMN = 64 << 20 };

/* [":" type] */
static bool read_type(struct cursor *cursor, struct stated_type *stated, struct error *error)
{
    if (!cursor_takes(cursor, ":"))
        return true;
    struct text word = cursor_word(cursor);
    return word.length ? stated_type_set(stated, word, error) : cursor_fail(cursor, "a type", error);
}

/* name [":" type] */
static bool read_operand(struct cursor *cursor, struct text *name, struct stated_type *stated,
                         struct error *error)
{
    return cursor_name(cursor, CONDITION_MARKS, name, error) && read_type(cursor, stated, error);
}

static bool check_type(enum relation relation, struct stated_type *stated, struct error *error)
{
    if ((relation == RELATION_PATTERN || relation == RELATION_PREFIX) && !type_is_textual(stated->type)) {
        fail_usage(error, "a %s is compared as text, not as :%s",
                   relation == RELATION_PREFIX ? "prefix" : "pattern", type_name(stated->type));
        return error_hint(error, "use :text, :nocase, :digits or :bytes");
    }
    if (relation != RELATION_CIDR)
        return true;
    if (stated->given && stated->type != TYPE_IP)
        return fail_usage(error, "a network is compared as :ip, not as :%s", type_name(stated->type));
    *stated = (struct stated_type){true, TYPE_IP};
    return true;
}

/* operand ".." operand */
static bool read_range(struct cursor *cursor, struct condition *condition, struct error *error)
{
    cursor->in_range = true;
    bool read =
        read_operand(cursor, &condition->table, &condition->stated, error) &&
        (cursor_takes(cursor, "..") || cursor_fail(cursor, "'..' and the upper bound's column", error)) &&
        read_operand(cursor, &condition->table_high, &condition->stated, error);
    cursor->in_range = false;
    return read;
}

bool grammar_relation_of(enum option option, enum relation *relation)
{
    for (*relation = RELATION_EQUAL; *relation <= RELATION_PREFIX; ++*relation) {
        if (syntax_option_of(*relation) == option)
            return true;
    }
    return false;
}

/* condition: operand [operator operand] | operand "=" range */
bool grammar_condition(struct cursor *cursor, void *item, struct error *error)
{
    struct condition *condition = item;
    enum option option = cursor->option;
    grammar_relation_of(option, &condition->relation);
    condition->table_high = TEXT("");
    if (!read_operand(cursor, &condition->record, &condition->stated, error))
        return false;

    enum relation written = RELATION_EQUAL;
    bool paired = cursor_takes_operator(cursor, &written);
    if (option == OPTION_ON) {
        condition->relation = written;
    } else if (written != RELATION_EQUAL) {
        fail_usage(error, "its names are joined by '=', not by '%s'", relation_operator(written));
        return error_hint(error, "the other operators belong to --on");
    }

    if (option == OPTION_BETWEEN) {
        if (!paired) {
            fail_usage(error, "the columns of the range are missing");
            return error_hint(error, "name the record's column, then the table's two: weight=low..high");
        }
        return read_range(cursor, condition, error);
    }
    condition->table = condition->record;
    return (!paired || read_operand(cursor, &condition->table, &condition->stated, error)) &&
           check_type(condition->relation, &condition->stated, error);
}

/* Cuts `:type` from the end of a literal, if it names a type. */
static void cut_type(struct text *literal, struct stated_type *stated)
{
    const char *colon = memrchr(literal->data, ':', literal->length);
    if (!colon || !word_as_type(text_between(colon + 1, literal->data + literal->length), &stated->type))
        return;
    stated->given = true;
    *literal = text_between(literal->data, colon);
}

/* literal: quoted text | the rest */
static bool read_literal(struct cursor *cursor, struct text *literal, struct error *error)
{
    struct text whole = text_trim_blanks(cursor->rest), inside;
    char quote = cursor_sees(cursor, "'") ? '\'' : '"';
    if (cursor_takes_quoted(cursor, quote, &inside) && cursor_at_end(cursor))
        return cursor_keep(cursor, inside, quote, literal, error);
    cursor->rest = TEXT("");
    return cursor_keep(cursor, whole, 0, literal, error);
}

/* `qty=>5` may be a slip for `qty>=5`, or a test for the text ">5". */
static bool check_not_reversed(struct text literal, struct error *error)
{
    if (literal.length < 2 || (literal.data[0] != '<' && literal.data[0] != '>'))
        return true;
    struct text number = text_trim_blanks(text_after(literal, 1));
    if (!number.length || !(is_digit(number.data[0]) || number.data[0] == '-'))
        return true;
    fail_usage(error, "'=%c' is not an operator", literal.data[0]);
    return error_hint(error, "write '%c=' to compare, or put the text %s in double quotes", literal.data[0],
                      quoted(literal).text);
}

/* filter: operand operator literal [":" type] */
bool grammar_filter(struct cursor *cursor, void *item, struct error *error)
{
    struct filter *filter = item;
    if (!read_operand(cursor, &filter->column, &filter->stated, error))
        return false;
    if (!cursor_takes_operator(cursor, &filter->relation)) {
        cursor_fail(cursor, "an operator (= != < <= > >= ~)", error);
        return error_hint(error,
                          "write one test such as 'status=active', quoted so that the shell leaves < and >");
    }
    if (filter->relation == RELATION_EQUAL && !check_not_reversed(cursor->rest, error))
        return false;
    if (!filter->stated.given)
        cut_type(&cursor->rest, &filter->stated);
    if (!read_literal(cursor, &filter->literal, error))
        return false;
    if (!filter->literal.length && filter->relation != RELATION_EQUAL &&
        filter->relation != RELATION_UNEQUAL) {
        cursor_fail(cursor, "a value", error);
        return error_hint(error, "only = and != test for empty");
    }
    return check_type(filter->relation, &filter->stated, error);
}

/* typed name: operand */
bool grammar_typed_name(struct cursor *cursor, void *item, struct error *error)
{
    struct typed_name *typed = item;
    return read_operand(cursor, &typed->name, &typed->stated, error);
}

static bool is_direction(struct text word)
{
    return text_is_word(word, "asc") || text_is_word(word, "desc");
}

/* A bare name may hold blanks, so it swallows a direction: hands that back to the cursor. */
static void return_direction(struct cursor *cursor, const char *source, struct text *name)
{
    size_t start = name->length;
    while (start && !is_blank(name->data[start - 1]))
        start--;
    if (!start || !is_direction(text_after(*name, start)))
        return;
    cursor->rest = text_between(source + start, cursor->rest.data + cursor->rest.length);
    *name = text_trim_blanks((struct text){name->data, start});
}

/* ordering: name [":" type] ["asc" | "desc"] [":" type] */
bool grammar_ordering(struct cursor *cursor, void *item, struct error *error)
{
    struct ordering *ordering = item;
    bool bare = !cursor_sees(cursor, "\"");
    const char *source = cursor->rest.data;
    if (!cursor_name(cursor, ",:", &ordering->column, error))
        return false;
    if (bare)
        return_direction(cursor, source, &ordering->column);
    if (!read_type(cursor, &ordering->stated, error))
        return false;

    struct cursor ahead = *cursor;
    struct text word = cursor_word(&ahead);
    if (!is_direction(word))
        return true;
    *cursor = ahead;
    ordering->descending = text_is_word(word, "desc");
    return read_type(cursor, &ordering->stated, error);
}

/* {":" (type | width)} */
static bool read_shape(struct cursor *cursor, struct addition *addition, struct error *error)
{
    while (cursor_takes(cursor, ":")) {
        struct text word = cursor_word(cursor);
        uint64_t width;
        if (!word.length)
            return cursor_fail(cursor, "a type or a width", error);
        if (!is_digit(word.data[0])) {
            if (!stated_type_set(&addition->stated, word, error))
                return false;
        } else if (addition->width) {
            return fail_usage(error, "%s has two widths", quoted(addition->name).text);
        } else if (word_as_count(word, WIDEST_COLUMN, &width) && width) {
            addition->width = (uint32_t)width;
        } else {
            fail_usage(error, "%s is not a width from 1 to %s", quoted(word).text,
                       counted(WIDEST_COLUMN).text);
            return error_hint(error, "a name that holds ':' goes in double quotes");
        }
    }
    return true;
}

/* addition: name shape ["=" name shape] */
bool grammar_addition(struct cursor *cursor, void *item, struct error *error)
{
    struct addition *addition = item;
    if (!cursor_name(cursor, ",:=", &addition->name, error) || !read_shape(cursor, addition, error))
        return false;
    addition->column = addition->name;
    addition->renamed = cursor_takes(cursor, "=");
    return !addition->renamed ||
           (cursor_name(cursor, ",:=", &addition->column, error) && read_shape(cursor, addition, error));
}

bool grammar_name(struct cursor *cursor, void *item, struct error *error)
{
    return cursor_name(cursor, ",", item, error);
}
