/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/buckets.h"

#include "lib/base/intern.h"

struct buckets buckets_fill(const uint32_t *keys, size_t key_count, const uint32_t *rows,
                            size_t count)
{
    /* Each start is first kept one place late, where filling moves it on to the next one's. */
    struct buckets out = {alloc_zeroed(key_count + 2, sizeof *out.first),
                          alloc_resize(NULL, count, sizeof *out.rows)};
    for (size_t i = 0; i < count; i++)
        out.first[keys[i] + 2]++;
    for (size_t key = 2; key < key_count + 2; key++)
        out.first[key] += out.first[key - 1];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = rows ? rows[i] : i;
        out.rows[out.first[keys[row] + 1]++] = row;
    }
    return out;
}

void buckets_free(struct buckets *buckets)
{
    free(buckets->first);
    free(buckets->rows);
}

/* An integer, or the address of a text, so that a text is compared only once it is known to be new.
 */
struct word {
    int64_t type;
    union {
        int64_t integer;
        const char *text;
    };
};

static int compare_words(const void *left, const void *right, void *words)
{
    const struct word *a = (struct word *)words + *(const uint32_t *)left;
    const struct word *b = (struct word *)words + *(const uint32_t *)right;
    if (a->type != b->type)
        return a->type == SQLITE_NULL ? -1 : 1;
    return a->type == SQLITE_TEXT ? strcmp(a->text, b->text) : COMPARE(a->integer, b->integer);
}

static uint32_t *rank_words(struct word *words, size_t count)
{
    uint32_t *sorted = alloc_zeroed(count, sizeof *sorted);
    uint32_t *ranks = alloc_zeroed(count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = i;
    qsort_r(sorted, count, sizeof *sorted, compare_words, words);
    for (size_t i = 1; i < count; i++)
        ranks[sorted[i]] =
            ranks[sorted[i - 1]] + (compare_words(&sorted[i - 1], &sorted[i], words) != 0);
    free(sorted);
    return ranks;
}

/* Both ways to find keys give a number above the largest. This one gives 0 unless the cells are
 * NULL or small integers, which ids are. */
static size_t take_as_keys(uint32_t *keys, struct sql_scan *scan, int column, const uint32_t *rows,
                           size_t count)
{
    size_t key_count = 1;
    for (size_t i = 0; i < count; i++) {
        scan->row = rows ? rows[i] : i;
        struct sql_cell cell = scan->table->cell(scan, column);
        bool is_null = cell.type == SQLITE_NULL;
        if (!is_null && (cell.type != SQLITE_INTEGER || (uint64_t)cell.integer > 2 * count + 64))
            return 0;
        keys[i] = is_null ? 0 : (uint32_t)cell.integer + 1;
        if (keys[i] >= key_count)
            key_count = keys[i] + 1;
    }
    return key_count;
}

static size_t rank_as_keys(uint32_t *keys, struct sql_scan *scan, int column, const uint32_t *rows,
                           size_t count)
{
    INTERNED(struct word) words = {0};
    for (size_t i = 0; i < count; i++) {
        scan->row = rows ? rows[i] : i;
        struct sql_cell cell = scan->table->cell(scan, column);
        struct word word = {cell.type, {cell.type == SQLITE_NULL ? 0 : cell.integer}};
        bool repeats = i && !memcmp(&word, &words.at[keys[i - 1]], sizeof word);
        keys[i] = repeats ? keys[i - 1] : intern(&words, word);
    }
    size_t key_count = words.count;
    uint32_t *ranks = rank_words(words.at, key_count);
    for (size_t i = 0; i < count; i++)
        keys[i] = ranks[keys[i]];
    free(ranks);
    intern_free(&words);
    return key_count;
}

uint32_t *buckets_sort(struct sql_scan scan, int first_term, const uint32_t *rows, size_t count)
{
    uint32_t *keys = alloc_resize(NULL, count, sizeof *keys), *places = NULL;
    for (int t = scan.order.count; t-- > first_term;) {
        struct sql_term term = scan.order.terms[t];
        size_t key_count = take_as_keys(keys, &scan, term.column, rows, count)
                               ?: rank_as_keys(keys, &scan, term.column, rows, count);
        for (size_t i = 0; term.is_descending && i < count; i++)
            keys[i] = (uint32_t)key_count - 1 - keys[i];
        struct buckets sorted = buckets_fill(keys, key_count, places, count);
        free(sorted.first);
        free(places);
        places = sorted.rows;
    }
    for (size_t i = 0; rows && places && i < count; i++)
        places[i] = rows[places[i]];
    free(keys);
    return places;
}
