#include "base/arena.h"

#include "base/region.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_PAGE = 2 << 10, MOST_GROWTH = 64 << 20, REGION_PAGE = 256 << 10 };

/* Pages double, so the newest soon holds a whole round, and a reset keeps only that one. */
struct arena_page {
    struct arena_page *older;
    size_t size;
    char bytes[];
};

static void start_page(struct arena *arena, struct arena_page *page)
{
    *arena = (struct arena){page, page->bytes, page->size};
}

static void free_pages(struct arena_page *page)
{
    while (page) {
        struct arena_page *older = page->older;
        memory_free(page);
        page = older;
    }
}

bool arena_grow(struct arena *arena, size_t size, struct error *error)
{
    if (arena->region) {
        arena->next = region_claim(arena->region, size + REGION_PAGE, error);
        arena->room = arena->next ? size + REGION_PAGE : 0;
        return arena->next != NULL;
    }
    size += arena->pages ? MIN(arena->pages->size * 2, MOST_GROWTH) : FIRST_PAGE;
    struct arena_page *page = memory_resize(NULL, sizeof *page + size + PADDING, error);
    if (!page)
        return false;
    page->older = arena->pages;
    page->size = size;
    start_page(arena, page);
    return true;
}

void *arena_array(struct arena *arena, size_t count, size_t size, struct error *error)
{
    void *array = arena_take(arena, count * size, error);
    return array ? memset(array, 0, count * size) : NULL;
}

char *arena_copy(struct arena *arena, struct text text, struct error *error)
{
    char *copy = arena_take(arena, text.length + 1, error);
    if (!copy)
        return NULL;
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *arena_print(struct arena *arena, struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *string = arena_take(arena, size, error);
    if (!string)
        return NULL;
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}

void arena_reset(struct arena *arena)
{
    if (!arena->pages)
        return;
    free_pages(arena->pages->older);
    arena->pages->older = NULL;
    start_page(arena, arena->pages);
}

void arena_release(struct arena *arena)
{
    free_pages(arena->pages);
    *arena = (struct arena){0};
}
