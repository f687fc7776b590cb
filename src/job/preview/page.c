#include "job/preview/page.h"

#include <stdarg.h>
#include <stdio.h>

enum { WIDEST_PROSE = 110 };

void page_put(struct page *page, enum style style, struct text text)
{
    page->ok = page->ok && screen_write(page->screen, page->out, style, text, page->error);
    page->column += screen_width(text);
}

static void end_line(struct page *page)
{
    page_put(page, STYLE_PLAIN, TEXT("\n"));
    page->column = 0;
}

bool page_has_room(const struct page *page, size_t width)
{
    return !page->screen->columns || page->column + 1 + width <= MIN(page->screen->columns, WIDEST_PROSE);
}

void page_pad_to(struct page *page, size_t column)
{
    while (page->column < column)
        page_put(page, STYLE_PLAIN, TEXT(" "));
}

void page_put_word(struct page *page, enum style style, struct text word)
{
    if (page->column > page->indent && !page_has_room(page, screen_width(word)))
        end_line(page);
    page_pad_to(page, page->column > page->indent ? page->column + 1 : page->indent);
    page_put(page, style, word);
}

void page_say(struct page *page, enum style style, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *word = text, *end = text; *end; word = end + 1) {
        end = strchrnul(word, ' ');
        page_put_word(page, style, text_between(word, end));
    }
}

void page_start_line(struct page *page, size_t indent)
{
    if (page->column)
        end_line(page);
    page->indent = indent;
}

void page_start_paragraph(struct page *page, size_t indent)
{
    page_start_line(page, indent);
    if (page->out->length)
        end_line(page);
}

void page_add_column(struct page *page, struct grid *grid, struct grid_column column)
{
    page->ok = page->ok && grid_add_column(grid, column, page->error);
}

void page_add_cell(struct page *page, struct grid *grid, struct text text, enum style style)
{
    page->ok = page->ok && grid_add_cell(grid, text, style, page->error);
}

void page_finish_grid(struct page *page, struct grid *grid)
{
    page_start_paragraph(page, 0);
    page->ok = page->ok && grid_draw(grid, page->screen, page->out, page->error);
    grid_release(grid);
}
