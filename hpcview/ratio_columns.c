/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/ratio_columns.h"

#include <math.h>

#include "lib/base/text.h"

enum {
    MIN_WIDTH = 8,
    MAX_WIDTH = 20,
    GAP = 2,
};

void ratio_table_begin(struct ratio_table *out, struct page *page, const struct page_column *leads,
                       size_t lead_count, const struct ratios *ratios, const char *last_title)
{
    *out = (struct ratio_table){page, lead_count, .ratio_count = ratios ? ratios->list.count : 0};
    size_t count = 0;
    for (; count < lead_count; count++)
        out->columns[count] = leads[count];
    for (size_t i = 0; ratios && i < out->ratio_count; i++) {
        out->titles[i] = label_fit(ratios->list.at[i].name, MAX_WIDTH);
        int width = label_width(out->titles[i].text);
        out->columns[count++] =
            (struct page_column){out->titles[i].text, GAP, width > MIN_WIDTH ? width : MIN_WIDTH};
    }
    out->columns[count++] = (struct page_column){last_title, GAP, 0};
    for (size_t i = 0; i < count; i++)
        out->width += out->columns[i].gap + abs(out->columns[i].width);
    page_table(page, out->columns, count);
}

static struct label label_ratio(double value)
{
    double size = fabs(value);
    if (isnan(value))
        return label_format("-");
    if (size >= 1e7 || (size > 0 && size < 0.01))
        return label_format("%.1e", value);
    return label_format("%.*f", size >= 100 ? 0 : size >= 10 ? 1 : 2, value);
}

void ratio_table_row(const struct ratio_table *table, const struct label *leads,
                     const struct ratio_values *values, const char *last)
{
    struct label numbers[DERIVED_MAX_COUNT];
    const char *cells[COUNT_OF(table->columns)];
    size_t count = 0;
    for (; count < table->lead_count; count++)
        cells[count] = leads[count].text;
    for (size_t i = 0; i < table->ratio_count; i++) {
        numbers[i] = label_ratio(values->at[i]);
        cells[count++] = numbers[i].text;
    }
    cells[count++] = last;
    page_cells(table->page, cells, count);
}

json_t *ratio_json(const struct ratios *ratios, const struct ratio_values *values)
{
    json_t *object = json_object();
    for (size_t i = 0; ratios && i < ratios->list.count; i++) {
        char *name = text_printable(ratios->list.at[i].name);
        jsonify_set(object, name, values->at[i]);
        free(name);
    }
    return object;
}
