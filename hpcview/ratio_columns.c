/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/ratio_columns.h"

#include <math.h>

#include "hpcview/label.h"

enum {
    MIN_WIDTH = 8,
    MAX_WIDTH = 20,
    GAP = 2,
};

static struct label title_of(const struct ratios *ratios, size_t column)
{
    return label_fit(ratios->list.at[column].name, MAX_WIDTH);
}

static int print_cell(FILE *out, const struct ratios *ratios, size_t column, const char *text)
{
    int width = label_width(title_of(ratios, column).text);
    width = width > MIN_WIDTH ? width : MIN_WIDTH;
    int padding = width - label_width(text);
    fprintf(out, "%*s%s%*s", padding > 0 ? padding : 0, "", text, GAP, "");
    return width + GAP;
}

int ratio_print_titles(FILE *out, const struct ratios *ratios)
{
    int width = 0;
    for (size_t i = 0; i < ratios->list.count; i++)
        width += print_cell(out, ratios, i, title_of(ratios, i).text);
    return width;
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

void ratio_print_values(FILE *out, const struct ratios *ratios, const struct ratio_values *values)
{
    for (size_t i = 0; i < ratios->list.count; i++)
        print_cell(out, ratios, i, label_ratio(values->at[i]).text);
}
