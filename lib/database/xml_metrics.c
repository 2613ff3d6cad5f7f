/* SPDX-License-Identifier: BSD-3-Clause */
/* hpcviewer applies a `finalize` formula twice in its bottom-up and flat views, so every column is
 * either stored as it is shown or is a `view` formula. Where those views merge contexts, sums and
 * means stay exact, but the spread would need each thread's values; its descriptions say so. */
#include "lib/database/xml_metrics.h"

#include "lib/base/text.h"
#include "lib/database/derived.h"
#include "lib/database/number.h"

enum column {
    COLUMN_SUM,
    COLUMN_MEAN,
    COLUMN_STDDEV,
    COLUMN_SQUARES,
    COLUMN_CFVAR,
    COLUMN_MIN,
    COLUMN_MAX,
    COLUMN_KINDS
};

enum {
    SHOW_ALWAYS = 1,
    SHOW_NEVER = 4,
};

/* With any other unit hpcviewer shows no values. */
#define METRIC_END "<Info><NV n=\"units\" v=\"events\"/></Info>\n</Metric>\n"
#define BOUND "; only a lower bound in bottom-up and flat rows that merge contexts"

static const struct {
    const char *suffix, *description;
    const char *combine; /* NULL for a formula over other columns */
} columns[COLUMN_KINDS] = {
    [COLUMN_SUM] = {"Sum", "Sum over threads", "sum"},
    [COLUMN_MEAN] = {"Mean", "Mean over threads", NULL},
    [COLUMN_STDDEV] = {"StdDev", "Standard deviation over threads" BOUND, NULL},
    [COLUMN_SQUARES] = {"StdDev:accum2", "Sum of squares over threads", "sum"},
    [COLUMN_CFVAR] = {"CfVar", "Standard deviation divided by the mean" BOUND, NULL},
    [COLUMN_MIN] = {"Min", "Least of any thread" BOUND, "min"},
    [COLUMN_MAX] = {"Max", "Most of any thread" BOUND, "max"},
};

static bool has_column(const struct xml_content *content, enum column column)
{
    return column == COLUMN_SUM || (content->options->statistics &
                                    (column < COLUMN_MIN ? STATISTICS_NORMAL : STATISTICS_EXTREMA));
}

static size_t columns_before(const struct xml_content *content, enum column column)
{
    size_t count = 0;
    for (enum column earlier = COLUMN_SUM; earlier < column; earlier++)
        count += has_column(content, earlier);
    return count;
}

static size_t column_id(const struct xml_content *content, size_t metric, enum column column,
                        bool exclusive)
{
    return 2 * (metric * columns_before(content, COLUMN_KINDS) + columns_before(content, column)) +
           exclusive;
}

static void write_view(FILE *out, const struct xml_content *content, size_t metric,
                       enum column column, bool exclusive)
{
    size_t threads = content->db->threads.count ?: 1;
    char mean[48];
    snprintf(mean, sizeof mean, "$%zu / %zu", column_id(content, metric, COLUMN_SUM, exclusive),
             threads);
    fputs("<MetricFormula t=\"view\" frm=\"", out);
    if (column == COLUMN_MEAN)
        fputs(mean, out);
    else /* rounding can take the variance of equal threads below 0 */
        fprintf(out, "sqrt(max(0, ($%zu / %zu) - pow(%s, 2)))",
                column_id(content, metric, COLUMN_SQUARES, exclusive), threads, mean);
    if (column == COLUMN_CFVAR)
        fprintf(out, " / (%s)", mean);
    fputs("\"/>\n", out);
}

static void write_stored_formulas(FILE *out, enum column column, size_t id)
{
    fprintf(out, "<MetricFormula t=\"combine\" frm=\"%s($%zu, $%zu)\"/>\n", columns[column].combine,
            id, id);
    if (column != COLUMN_SQUARES)
        fprintf(out, "<MetricFormula t=\"finalize\" frm=\"$%zu\"/>\n", id);
}

static void write_title(FILE *out, const struct database *db, size_t metric)
{
    text_write_xml(out, database_text(db, db->metrics.at[metric].title));
}

static const char *type_name(bool exclusive)
{
    return exclusive ? "exclusive" : "inclusive";
}

static void write_metric(FILE *out, const struct xml_content *content, size_t metric,
                         enum column column, bool exclusive)
{
    size_t id = column_id(content, metric, column, exclusive);
    fprintf(out, "<Metric i=\"%zu\" n=\"", id);
    write_title(out, content->db, metric);
    fprintf(out,
            ":%s (%c)\" o=\"%d\" v=\"derived-incr\" md=\"%s\" t=\"%s\" partner=\"%zu\" show=\"%d\" "
            "show-percent=\"%d\">\n",
            columns[column].suffix, exclusive ? 'E' : 'I',
            column == COLUMN_SUM && !exclusive ? (int)metric : -1, columns[column].description,
            type_name(exclusive), id ^ 1, column == COLUMN_SQUARES ? SHOW_NEVER : SHOW_ALWAYS,
            column == COLUMN_SUM);
    if (columns[column].combine)
        write_stored_formulas(out, column, id);
    else
        write_view(out, content, metric, column, exclusive);
    fputs(METRIC_END, out);
}

/* They follow the stored columns, and refer to the sums. */
static void write_derived(FILE *out, const struct xml_content *content)
{
    derived_list list = derived_of(content->db);
    size_t id_step = column_id(content, 1, COLUMN_SUM, false);
    for (size_t i = 0; i < 2 * list.count; i++) {
        size_t id = content->db->metrics.count * id_step + i;
        bool exclusive = i & 1;
        fprintf(out, "<Metric i=\"%zu\" n=\"", id);
        text_write_xml(out, list.at[i / 2].name);
        fprintf(out,
                " (%c)\" o=\"-1\" v=\"derived-incr\" md=\"A formula over sums\" t=\"%s\" "
                "partner=\"%zu\" show=\"%d\" show-percent=\"0\">\n<MetricFormula t=\"view\" frm=\"",
                exclusive ? 'E' : 'I', type_name(exclusive), id ^ 1, SHOW_ALWAYS);
        formula_write(out, &list.at[i / 2].formula, exclusive, id_step);
        fputs("\"/>\n" METRIC_END, out);
    }
    vec_free(&list);
}

static void write_metric_db(FILE *out, const struct database *db, size_t id)
{
    bool exclusive = id & 1;
    fprintf(out, "<MetricDB i=\"%zu\" n=\"", id);
    write_title(out, db, id / 2);
    fprintf(out,
            " (%c)\" t=\"%s\" partner=\"%zu\" db-glob=\"*.metric-db\" db-id=\"%zu\" "
            "db-num-metrics=\"%zu\" db-header-sz=\"24\"/>\n",
            exclusive ? 'E' : 'I', type_name(exclusive), id ^ 1, id, 2 * db->metrics.count);
}

void xml_write_metric_tables(FILE *out, const struct xml_content *content)
{
    size_t metric_count = content->db->metrics.count;
    fputs("<MetricTable>\n", out);
    for (size_t metric = 0; metric < metric_count; metric++)
        for (enum column column = COLUMN_SUM; column < COLUMN_KINDS; column++)
            if (has_column(content, column)) {
                write_metric(out, content, metric, column, false);
                write_metric(out, content, metric, column, true);
            }
    write_derived(out, content);
    fputs("</MetricTable>\n<MetricDBTable>\n", out);
    for (size_t id = 0; content->options->metric_db && id < 2 * metric_count; id++)
        write_metric_db(out, content->db, id);
    fputs("</MetricDBTable>\n", out);
}

size_t xml_values_length(const struct xml_content *content)
{
    return content->db->metrics.count * 2 * COLUMN_KINDS * (2 * NUMBER_LENGTH + 16);
}

static char *put_value(char *out, const struct xml_content *content, size_t metric,
                       enum column column, bool exclusive, double value)
{
    if (value == 0 || !has_column(content, column))
        return out;
    out = number_put_integer(stpcpy(out, "<M n=\""), column_id(content, metric, column, exclusive));
    out = number_put_double(stpcpy(out, "\" v=\""), value);
    return stpcpy(out, "\"/>");
}

static char *put_columns(char *out, const struct xml_content *content, uint32_t node, size_t metric,
                         bool exclusive)
{
    double sum = tally_value(content->sums, node, metric, exclusive);
    out = put_value(out, content, metric, COLUMN_SUM, exclusive, sum);
    if (!content->options->statistics)
        return out;
    struct spread_summary spread = spread_at(content->spread, node, metric, exclusive);
    out = put_value(out, content, metric, COLUMN_SQUARES, exclusive, spread.squares);
    out = put_value(out, content, metric, COLUMN_MIN, exclusive, spread.min);
    return put_value(out, content, metric, COLUMN_MAX, exclusive, spread.max);
}

char *xml_put_values(char *out, const struct xml_content *content, uint32_t node)
{
    for (size_t metric = 0; metric < content->db->metrics.count; metric++) {
        if (tally_is_zero(content->sums, node, metric))
            continue;
        out = put_columns(out, content, node, metric, false);
        out = put_columns(out, content, node, metric, true);
    }
    return out;
}
