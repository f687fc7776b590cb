/* The dialects for which the command's tests have no server. */
#include "db/driver.h"
#include "db/script.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void assert_split(enum db_dialect dialect, const char *script, const char *first, const char *second)
{
    const char *expected[] = {first, second};
    struct sql_statement statement;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(script_next(&script, dialect, &statement));
        assert_int_equal(statement.text.length, strlen(expected[i]));
        assert_memory_equal(statement.text.data, expected[i], statement.text.length);
    }
    assert_false(script_next(&script, dialect, &statement));
}

static void oracle_blocks_keep_their_last_semicolon(void **state)
{
    (void)state;
#define BLOCK "DECLARE n NUMBER; BEGIN FOR i IN 1..2 LOOP BEGIN f(i); END; END LOOP; END;"
    assert_split(DB_ORACLE, BLOCK " COMMIT;", BLOCK, "COMMIT");
#define PROCEDURE "CREATE OR REPLACE PROCEDURE p IS n NUMBER; BEGIN IF n > 0 THEN NULL; END IF; END p;"
    assert_split(DB_ORACLE, PROCEDURE "SELECT q'[it's;]' FROM v$x", PROCEDURE, "SELECT q'[it's;]' FROM v$x");
}

static void sql_server_has_blocks_and_transactions(void **state)
{
    (void)state;
#define CONDITION "IF @end > 0 BEGIN DELETE [a;]]b]; BEGIN TRAN; COMMIT; END"
    assert_split(DB_SQL_SERVER, "BEGIN TRAN; " CONDITION ";", "BEGIN TRAN", CONDITION);
}

static void what_is_never_closed_runs_to_the_end(void **state)
{
    (void)state;
    assert_split(DB_OTHER, "a; 'b; c", "a", "'b; c");
    assert_split(DB_OTHER, "a; $$b; c", "a", "$$b; c");
    assert_split(DB_MYSQL, "a; b 'c\\", "a", "b 'c\\");
    assert_split(DB_OTHER, "a; b /* c; d", "a", "b");
}

static void assert_spelt(enum db_type type, uint8_t kind, struct text sent, const char *expected)
{
    struct arena arena = {0};
    struct error error;
    struct cell cell = {arena_copy(&arena, sent, &error), (uint32_t)sent.length, kind, false};
    assert_true(db_spell((struct db_column){.type = type}, &cell, 1, &arena, &error));
    assert_string_equal(arena_copy(&arena, cell_text(cell), &error), expected);
    arena_release(&arena);
}

static void their_drivers_spellings_become_ours(void **state)
{
    (void)state;
    static const uint16_t wide[] = {'a', 0xE9, 0x20AC, 0xD83D, 0xDE00, ' '};
    assert_spelt(DB_PADDED, RAW_UTF16, (struct text){(const char *)wide, sizeof wide}, "aé€😀");
    assert_spelt(DB_DECIMAL, CELL_TEXT, TEXT("-.50"), "-0.50");
    assert_spelt(DB_DECIMAL, CELL_TEXT, TEXT("1.5E+3"), "1500");
    assert_spelt(DB_DECIMAL, CELL_TEXT, TEXT("-.00"), "0.00");
    assert_spelt(DB_INTEGER, CELL_TEXT, TEXT("0007"), "7");
    assert_spelt(DB_INSTANT, CELL_TEXT, TEXT("2024-01-01 00:30:00.0000000 +01:00"), "2023-12-31T23:30:00Z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(oracle_blocks_keep_their_last_semicolon),
        cmocka_unit_test(sql_server_has_blocks_and_transactions),
        cmocka_unit_test(what_is_never_closed_runs_to_the_end),
        cmocka_unit_test(their_drivers_spellings_become_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
