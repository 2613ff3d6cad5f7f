/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/page.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "hpcview/label.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    NUMBER_WIDTH = 5,
    MAX_LINE = 8 * sizeof(struct label),
};

struct page page_on(FILE *out, enum page_format format)
{
    return (struct page){format == PAGE_JSON ? NULL : out, .is_markdown = format == PAGE_MARKDOWN};
}

/* Besides Markdown's own signs, GitHub reads dollars as mathematics and links bare addresses. */
static bool is_markup(const char *text, const char *at)
{
    return strchr("\\`*_[]<>|&~$#@!", *at) || strncmp(at, "://", 3) == 0 ||
           (*at == '.' && at >= text + 3 && strncasecmp(at - 3, "www", 3) == 0);
}

/* The sign that would make a list, a rule or a heading of a line that starts so, or NULL. */
static const char *find_line_markup(const char *text)
{
    const char *after = text + strspn(text, "0123456789");
    if (after == text)
        return *text && strchr("+-=", *text) ? text : NULL;
    return (*after == '.' || *after == ')') && (after[1] == ' ' || !after[1]) ? after : NULL;
}

static void put(const struct page *page, const char *text)
{
    if (!page->is_markdown) {
        fputs(text, page->out);
        return;
    }
    for (; *text == ' '; text++)
        fputs(NO_BREAK_SPACE, page->out);
    const char *line_markup = page->last_block == BLOCK_TABLE ? NULL : find_line_markup(text);
    for (const char *at = text; *at; at++) {
        if (at == line_markup || is_markup(text, at))
            fputc('\\', page->out);
        fputc(*at, page->out);
    }
}

static void begin_block(struct page *page, unsigned block)
{
    bool goes_on = block == BLOCK_LIST && page->last_block == BLOCK_LIST;
    if (page->is_markdown && page->last_block != BLOCK_NONE && !goes_on)
        fputc('\n', page->out);
    page->last_block = block;
}

static void put_line(struct page *page, unsigned block, const char *lead, const char *format,
                     va_list args)
{
    if (!page->out)
        return;
    char text[MAX_LINE];
    vsnprintf(text, sizeof text, format, args);
    begin_block(page, block);
    fputs(lead, page->out);
    put(page, text);
    fputc('\n', page->out);
}

void page_title(struct page *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    put_line(page, BLOCK_PARAGRAPH, page->is_markdown ? "# " : "", format, args);
    va_end(args);
}

void page_line(struct page *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    put_line(page, BLOCK_PARAGRAPH, "", format, args);
    va_end(args);
}

void page_item(struct page *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    put_line(page, BLOCK_LIST, page->is_markdown ? "- " : "  ", format, args);
    va_end(args);
}

void page_gap(struct page *page)
{
    if (page->out && !page->is_markdown)
        fputc('\n', page->out);
}

void page_section(struct page *page, const char *title)
{
    page_gap(page);
    if (!page->is_markdown)
        return;
    begin_block(page, BLOCK_PARAGRAPH);
    fputs("## ", page->out);
    put(page, title);
    fputc('\n', page->out);
}

void page_heading(struct page *page, const char *title, const char *hint)
{
    page_section(page, title);
    if (!page->is_markdown)
        page_line(page, hint ? "%s (%s)" : "%s", title, hint);
    else if (hint)
        page_line(page, "%c%s.", toupper(*hint), hint + 1);
}

static void put_wrapped(FILE *out, const char *text)
{
    for (size_t column = NUMBER_WIDTH; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column > NUMBER_WIDTH && column + 1 + length > PAGE_WIDTH) {
            fprintf(out, "\n%*s", NUMBER_WIDTH, "");
            column = NUMBER_WIDTH;
        }
        column +=
            (size_t)fprintf(out, "%s%.*s", column > NUMBER_WIDTH ? " " : "", (int)length, text);
        text += length;
    }
}

void page_numbered(struct page *page, size_t number, const char *text)
{
    if (!page->out)
        return;
    begin_block(page, BLOCK_LIST);
    fprintf(page->out, "%*zu. ", page->is_markdown ? 0 : NUMBER_WIDTH - 2, number);
    if (page->is_markdown)
        put(page, text);
    else
        put_wrapped(page->out, text);
    fputc('\n', page->out);
}

/* Spaces are owed until there is text after them, so that no line ends in any. */
static void put_cell(const struct page *page, size_t index, const char *text, int *owed)
{
    if (page->is_markdown) {
        fputs(index ? " " : "| ", page->out);
        put(page, text);
        fputs(" |", page->out);
        return;
    }
    const struct page_column *column = &page->columns[index];
    int padding = abs(column->width) - label_width(text);
    padding = padding > 0 ? padding : 0;
    *owed += column->gap + (column->width > 0 ? padding : 0);
    if (*text) {
        fprintf(page->out, "%*s%s", *owed, "", text);
        *owed = 0;
    }
    *owed += column->width > 0 ? 0 : padding;
}

void page_cells(struct page *page, const char *const *cells, size_t count)
{
    if (!page->out)
        return;
    int owed = 0;
    for (size_t i = 0; i < page->column_count; i++)
        put_cell(page, i, i < count ? cells[i] : "", &owed);
    fputc('\n', page->out);
}

static void put_titles(const struct page *page)
{
    int owed = 0;
    for (size_t i = 0; i < page->column_count; i++)
        put_cell(page, i, page->columns[i].title, &owed);
    fputc('\n', page->out);
}

void page_plain_table(struct page *page, const struct page_column *columns, size_t count)
{
    page->columns = columns;
    page->column_count = count;
    if (!page->is_markdown)
        return;
    begin_block(page, BLOCK_TABLE);
    put_titles(page);
    for (size_t i = 0; i < count; i++)
        fputs(columns[i].width > 0 ? "|--:" : "|---", page->out);
    fputs("|\n", page->out);
}

void page_table(struct page *page, const struct page_column *columns, size_t count)
{
    page_plain_table(page, columns, count);
    if (page->out && !page->is_markdown)
        put_titles(page);
}
