/* SPDX-License-Identifier: BSD-3-Clause */
/* page.h - headings, sentences and tables, for the terminal or as Markdown.
 * Holds: all text must be safe for a terminal, as labels are. Markdown's is escaped as a whole, as
 *        names may stand anywhere in it. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "lib/base/alloc.h"

#define PAGE_WIDTH 100

/* What --format chooses for the report, the trees and a comparison. */
enum page_format {
    PAGE_TEXT,
    PAGE_MARKDOWN,
    PAGE_JSON,
};

/* The numbers are for the terminal. */
struct page_column {
    const char *title;
    int gap;   /* spaces before it */
    int width; /* aligned right if positive, else left */
};

struct page {
    FILE *out; /* NULL to print nothing */
    bool is_markdown;
    enum {
        BLOCK_NONE,
        BLOCK_PARAGRAPH,
        BLOCK_LIST,
        BLOCK_TABLE
    } last_block;
    const struct page_column *columns; /* of the latest table; they are the caller's */
    size_t column_count;
};

/* For JSON, a page that prints nothing. */
struct page page_on(FILE *out, enum page_format format);

void page_title(struct page *page, const char *format, ...) PRINTF_LIKE(2);

/* The hint may be NULL. */
void page_heading(struct page *page, const char *title, const char *hint);

/* In the terminal, only a blank line, for a section whose first line speaks for itself. */
void page_section(struct page *page, const char *title);
void page_gap(struct page *page);

void page_line(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_item(struct page *page, const char *format, ...) PRINTF_LIKE(2);

/* An item of a list that counts from 1, wrapped in the terminal. */
void page_numbered(struct page *page, size_t number, const char *text);

/* The terminal leaves out the titles of a plain table. */
void page_table(struct page *page, const struct page_column *columns, size_t count);
void page_plain_table(struct page *page, const struct page_column *columns, size_t count);

/* Missing cells are empty, and spaces that start a cell are kept. */
void page_cells(struct page *page, const char *const *cells, size_t count);

#define page_row(page, ...)                                                                        \
    page_cells(page, (const char *const[]){__VA_ARGS__},                                           \
               COUNT_OF(((const char *const[]){__VA_ARGS__})))
