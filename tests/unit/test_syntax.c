/* Options' values: how they are checked, read, and written back. */
#include "options/option_table.h"
#include "options/syntax.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct bench {
    struct options options;
    struct arena arena;
    struct buffer out;
    struct error error;
};

static int set_up(void **state)
{
    struct error error;
    *state = memory_allocate(1, sizeof(struct bench), &error);
    return !*state;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    options_release(&bench->options);
    arena_release(&bench->arena);
    buffer_release(&bench->out);
    memory_free(bench);
    return 0;
}

#define SHOW(text) (int)(text).length, (text).data
#define PRINT(...) assert_true(buffer_print(&bench->out, &bench->error, __VA_ARGS__))

static void print_type(struct bench *bench, struct stated_type stated)
{
    PRINT("%s%s;", stated.given ? " " : "", stated.given ? type_name(stated.type) : "");
}

static const char *const relations[] = {
    "=", "!=", "<", "<=", ">", ">=", "~", "as-of", "between", "cidr", "prefix"};

/* Every item that the options hold, with each name in brackets. NULL after a mistake. */
static const char *describe(struct bench *bench)
{
    struct condition *conditions;
    struct filter *filters;
    struct ordering *orderings;
    struct addition *additions;
    size_t count;
    bench->out.length = 0;
    PRINT("%s", "");

    if (!syntax_conditions(&bench->options, &bench->arena, &conditions, &count, &bench->error))
        return NULL;
    for (struct condition *each = conditions; count--; each++) {
        PRINT("[%.*s]%s[%.*s]", SHOW(each->record), relations[each->relation], SHOW(each->table));
        if (each->relation == RELATION_BETWEEN)
            PRINT("[%.*s]", SHOW(each->table_high));
        print_type(bench, each->stated);
    }
    if (!syntax_filters(&bench->options, &bench->arena, &filters, &count, &bench->error))
        return NULL;
    for (struct filter *each = filters; count--; each++) {
        PRINT("[%.*s]%s[%.*s]", SHOW(each->column), relations[each->relation], SHOW(each->literal));
        print_type(bench, each->stated);
    }
    if (!syntax_orderings(&bench->options, &bench->arena, &orderings, &count, &bench->error))
        return NULL;
    for (struct ordering *each = orderings; count--; each++) {
        PRINT("[%.*s]%s", SHOW(each->column), each->descending ? " down" : "");
        print_type(bench, each->stated);
    }
    if (!syntax_additions(&bench->options, &bench->arena, &additions, &count, &bench->error))
        return NULL;
    for (struct addition *each = additions; count--; each++) {
        PRINT("[%.*s]%s[%.*s]%u", SHOW(each->name), each->renamed ? "=" : "", SHOW(each->column),
              each->width);
        print_type(bench, each->stated);
    }
    return bench->out.data;
}

static bool set_only(struct bench *bench, enum option option, const char *text)
{
    options_release(&bench->options);
    bench->options = (struct options){0};
    return options_set(&bench->options, option, text, &bench->error);
}

struct sample {
    enum option option;
    const char *text;
    const char *wanted;
};

static void values_are_read(void **state)
{
    static const struct sample samples[] = {
        {OPTION_ON, "sku", "[sku]=[sku];"},
        {OPTION_ON, " dept = code , zip code ", "[dept]=[code];[zip code]=[zip code];"},
        {OPTION_ON, "a==b,a<>b,a!=b,a<b,a<=b,a>b,a>=b,a~b",
         "[a]=[b];[a]!=[b];[a]!=[b];[a]<[b];[a]<=[b];[a]>[b];[a]>=[b];[a]~[b];"},
        {OPTION_ON, "id:number,a=b:NoCase,c:date>d", "[id]=[id] number;[a]=[b] nocase;[c]>[d] date;"},
        {OPTION_ON, "\"a,b:\"\"c\"\"\" = \" d\":bytes", "[a,b:\"c\"]=[ d] bytes;"},
        {OPTION_ON, "9\" tile=u.id", "[9\" tile]=[u.id];"},
        {OPTION_AS_OF, "day=from:date", "[day]as-of[from] date;"},
        {OPTION_BETWEEN, "a.x = b.low .. b.high:number", "[a.x]between[b.low][b.high] number;"},
        {OPTION_BETWEEN, "x=\"a..b\"..\"c\"", "[x]between[a..b][c];"},
        {OPTION_CIDR, "ip=net", "[ip]cidr[net] ip;"},
        {OPTION_PREFIX, "phone=code:digits", "[phone]prefix[code] digits;"},
        {OPTION_WHERE, "status = in stock ", "[status]=[in stock];"},
        {OPTION_WHERE, "url=http://x?a=1,b<2", "[url]=[http://x?a=1,b<2];"},
        {OPTION_WHERE, "t>10:30", "[t]>[10:30];"},
        {OPTION_WHERE, "n>5:number", "[n]>[5] number;"},
        {OPTION_WHERE, "n:number>=5", "[n]>=[5] number;"},
        {OPTION_WHERE, "kind:text=due:date", "[kind]=[due:date] text;"},
        {OPTION_WHERE, "kind=\"due:date\"", "[kind]=[due:date];"},
        {OPTION_WHERE, "name=' it''s ':bytes", "[name]=[ it's ] bytes;"},
        {OPTION_WHERE, "city='s-Hertogenbosch", "[city]=['s-Hertogenbosch];"},
        {OPTION_WHERE, "tag=<none>", "[tag]=[<none>];"},
        {OPTION_WHERE, "age=\"<5\"", "[age]=[<5];"},
        {OPTION_WHERE, "note=", "[note]=[];"},
        {OPTION_WHERE, "note!=''", "[note]!=[];"},
        {OPTION_ORDER_BY, "rev:number desc,name", "[rev] down number;[name];"},
        {OPTION_ORDER_BY, " unit price  DESC:number , b Asc", "[unit price] down number;[b];"},
        {OPTION_ORDER_BY, "desc,\"item desc\",item desc desc", "[desc];[item desc];[item desc] down;"},
        {OPTION_ADD, "name,cost=price,n:number,name:30",
         "[name][name]0;[cost]=[price]0;[n][n]0 number;[name][name]30;"},
        {OPTION_ADD, "a:9=\"b=c\":number", "[a]=[b=c]9 number;"},
        {OPTION_ADD, "", ""},
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        assert_true(set_only(bench, samples[i].option, samples[i].text));
        const char *found = describe(bench);
        assert_string_equal(found ? found : bench->error.message, samples[i].wanted);
    }
}

static void assert_says(const struct error *error, const char *words)
{
    if (!strstr(error->message, words) && !strstr(error->hint, words))
        assert_string_equal(error->message, words);
}

static void mistakes_quote_the_option_and_its_text(void **state)
{
    static const struct sample samples[] = {
        {OPTION_ON, "a,", "name is missing"},
        {OPTION_ON, "=b", "expected a column's name"},
        {OPTION_ON, "a=b=c", "double quotes"},
        {OPTION_ON, "a!b", "before '!b'"},
        {OPTION_ON, "\"a", "never closed"},
        {OPTION_ON, "a:numbr", "did you mean 'number'"},
        {OPTION_ON, "dc:title", "holds ':' goes in double quotes"},
        {OPTION_ON, "a:", "a type is missing"},
        {OPTION_ON, "a:date=b:number", "two types"},
        {OPTION_ON, "a~b:number", "as text"},
        {OPTION_AS_OF, "a>=b", "joined by '='"},
        {OPTION_BETWEEN, "x", "low..high"},
        {OPTION_BETWEEN, "x=low,high", "'..'"},
        {OPTION_BETWEEN, "x=low..", "name is missing"},
        {OPTION_CIDR, "a:text", "as :ip"},
        {OPTION_PREFIX, "a:date", "as text"},
        {OPTION_WHERE, "active", "operator"},
        {OPTION_WHERE, "n>", "test for empty"},
        {OPTION_WHERE, "n=>5", "write '>='"},
        {OPTION_WHERE, "n~5*:number", "as text"},
        {OPTION_ORDER_BY, "a:number down", "before 'down'"},
        {OPTION_ADD, "a:0", "not a width"},
        {OPTION_ADD, "a:99999999999999999999999", "not a width"},
        {OPTION_ADD, "a:3:4", "two widths"},
        {OPTION_ADD, "a,,b", "name"},
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        assert_true(set_only(bench, samples[i].option, samples[i].text));
        assert_null(describe(bench));
        assert_int_equal(bench->error.kind, ERROR_USAGE);
        assert_says(&bench->error, option_name(samples[i].option).text);
        assert_says(&bench->error, quoted(text_of(samples[i].text)).text);
        assert_says(&bench->error, samples[i].wanted);
    }
}

static void conditions_keep_their_order_across_options(void **state)
{
    struct bench *bench = *state;
    assert_true(options_set(&bench->options, OPTION_ON, "a,b", &bench->error));
    assert_true(options_set(&bench->options, OPTION_AS_OF, "c", &bench->error));
    assert_true(options_set(&bench->options, OPTION_TABLE, "t.csv", &bench->error));
    assert_true(options_set(&bench->options, OPTION_ON, "d", &bench->error));
    assert_string_equal(describe(bench), "[a]=[a];[b]=[b];[c]as-of[c];[d]=[d];");
}

static void written_conditions_read_back(void **state)
{
    static const char *const names[] = {"a",      "a b", " a", "a,b",  "\"a", "a\"",
                                        "a:date", "a.",  ".a", "a..b", "<",   "é"};
    struct bench *bench = *state;
    for (enum relation relation = RELATION_EQUAL; relation <= RELATION_PREFIX; relation++) {
        for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(names); i++) {
            struct text left = text_of(names[i / COUNT_OF(names)]),
                        right = text_of(names[i % COUNT_OF(names)]);
            struct stated_type stated = {true, relation == RELATION_CIDR ? TYPE_IP : TYPE_NOCASE};
            struct condition written = {relation, left, right, left, stated}, *read;
            size_t count;
            bench->out.length = 0;
            assert_true(syntax_write_condition(&bench->out, &written, &bench->error));
            PRINT("%s", "");
            assert_true(set_only(bench, syntax_option_of(relation), bench->out.data));
            assert_true(syntax_conditions(&bench->options, &bench->arena, &read, &count, &bench->error));
            assert_int_equal(count, 1);
            assert_int_equal(read->relation, relation);
            assert_int_equal(read->stated.type, stated.type);
            assert_true(text_equal(read->record, left) && text_equal(read->table, right));
            assert_true(relation != RELATION_BETWEEN || text_equal(read->table_high, left));
        }
    }
}

static void plain_names_end_only_at_commas(void **state)
{
    struct bench *bench = *state;
    struct text *names;
    size_t count;
    assert_true(syntax_names(TEXT("a:b, c=d ,\"e,f\""), &bench->arena, &names, &count, &bench->error));
    assert_int_equal(count, 3);
    PRINT("%.*s|%.*s|%.*s", SHOW(names[0]), SHOW(names[1]), SHOW(names[2]));
    assert_string_equal(bench->out.data, "a:b|c=d|e,f");
}

static void choices_and_counts_become_numbers(void **state)
{
    static const struct {
        enum option option;
        const char *text;
        uint64_t number;
    } samples[] = {
        {OPTION_DIRECTION, "nearest", DIRECTION_NEAREST},
        {OPTION_INCLUSIVE, "neither", INCLUSIVE_NEITHER},
        {OPTION_MULTIPLE, "LIST", MULTIPLE_LIST},
        {OPTION_EXISTING, "Fill", EXISTING_FILL},
        {OPTION_MISSING, "error", MISSING_ERROR},
        {OPTION_TO, "ndjson", FORMAT_JSONL},
        {OPTION_FORMAT, "xlsx", FORMAT_XLSX},
        {OPTION_QUOTE, "\"", QUOTING_DOUBLE},
        {OPTION_DATES, "mdy", DATES_CHOICE_MDY},
        {OPTION_DECIMAL, "dot", DECIMAL_CHOICE_POINT},
        {OPTION_DECIMAL, ",", DECIMAL_CHOICE_COMMA},
        {OPTION_TRACE, "data", TRACE_DATA},
        {OPTION_SKIP, "0", 0},
        {OPTION_SAMPLE, "1,000,000", 1000000},
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        assert_true(set_only(bench, samples[i].option, samples[i].text));
        assert_int_equal(options_number(&bench->options, samples[i].option, 99), samples[i].number);
    }
    static const char *const wrong[] = {"", "0", "1025", "-1", "1,5", "2x", "18446744073709551617"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(set_only(bench, OPTION_THREADS, wrong[i]));
        assert_says(&bench->error, "--threads takes a whole number from 1 to 1,024");
    }
}

static void every_option_is_found_by_its_name(void **state)
{
    (void)state;
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        enum option found, twin = option_on(SIDE_TABLE, option);
        assert_true(option_find(text_of(option_name(option).text + 2), &found));
        assert_int_equal(found, option);
        bool has_twin = option >= OPTION_FORMAT && option <= OPTION_DECIMAL;
        assert_int_equal(option_find(text_of(option_name(twin).text + 2), &found), has_twin);
        assert_true(!has_twin || found == twin);
    }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_are_read),
        TEST(mistakes_quote_the_option_and_its_text),
        TEST(conditions_keep_their_order_across_options),
        TEST(written_conditions_read_back),
        TEST(plain_names_end_only_at_commas),
        TEST(choices_and_counts_become_numbers),
        TEST(every_option_is_found_by_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
