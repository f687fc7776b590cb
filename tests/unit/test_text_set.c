#include "cells.h"

#include "base/text_set.h"

enum { COUNT = 200000 }; /* enough that some share their 32 bits of hash */

static struct text spelt(size_t number)
{
    return text_of(arena_print(&arena, &error, "%zu", number));
}

TEST(texts_keep_their_numbers_as_the_set_grows_and_is_reused)
{
    struct text_set set = {0};
    struct text *texts = arena_array(&arena, 2 * COUNT + 1, sizeof *texts, &error);
    size_t *numbers = arena_array(&arena, 2 * COUNT + 1, sizeof *numbers, &error), number;
    for (size_t i = 0; i <= 2 * COUNT; i++)
        texts[i] = spelt(i);
    for (size_t parity = 0; parity < 2; parity++) {
        text_set_find_all(&set, texts, 1, numbers);
        assert_int_equal(numbers[0], NOT_IN_SET);
        for (size_t i = 0; i < 2 * COUNT; i++) {
            assert_true(text_set_add(&set, texts[2 * (i % COUNT) + parity], &number, &error));
            assert_int_equal(number, i % COUNT);
        }
        text_set_find_all(&set, texts, 2 * COUNT + 1, numbers);
        for (size_t i = 0; i <= 2 * COUNT; i++) {
            assert_int_equal(numbers[i], i % 2 == parity && i < 2 * COUNT ? i / 2 : NOT_IN_SET);
            assert_int_equal(text_set_find(&set, texts[i]), numbers[i]);
        }
        text_set_clear(&set);
    }
    text_set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_keep_their_numbers_as_the_set_grows_and_is_reused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
