/* SPDX-License-Identifier: BSD-3-Clause */
/* hpcviewer applies a `finalize` formula twice in its bottom-up and flat views, so every column is
 * either stored as it is shown or is a `view` formula. Those views merge contexts, and stored
 * columns merge by adding: that is exact for sums, and a true bound for the spread, where a maximum
 * of maxima could fall below the mean and a sum of squares could give a negative variance. */
#include "lib/database/xml_metrics.h"

#include "lib/base/text.h"
#include "lib/database/number.h"

enum column {
    COLUMN_SUM,
    COLUMN_MEAN,
    COLUMN_STDDEV,
    COLUMN_CFVAR,
    COLUMN_MIN,
    COLUMN_MAX,
    COLUMN_KINDS
};

static const struct {
    const char *suffix, *description;
} columns[COLUMN_KINDS] = {
    {"Sum", "Sum over threads"},
    {"Mean", "Mean over threads"},
    {"StdDev", "Standard deviation over threads; an upper bound in rows that merge contexts"},
    {"CfVar", "Standard deviation over the mean; an upper bound in rows that merge contexts"},
    {"Min", "Least of any thread; a lower bound in rows that merge contexts"},
    {"Max", "Most of any thread; an upper bound in rows that merge contexts"},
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

static void write_formulas(FILE *out, const struct xml_content *content, size_t metric,
                           enum column column, bool exclusive)
{
    size_t id = column_id(content, metric, column, exclusive);
    size_t sum = column_id(content, metric, COLUMN_SUM, exclusive);
    size_t threads = content->db->threads.count ?: 1;
    if (column == COLUMN_MEAN)
        fprintf(out, "<MetricFormula t=\"view\" frm=\"$%zu / %zu\"/>\n", sum, threads);
    else if (column == COLUMN_CFVAR)
        fprintf(out, "<MetricFormula t=\"view\" frm=\"$%zu / ($%zu / %zu)\"/>\n",
                column_id(content, metric, COLUMN_STDDEV, exclusive), sum, threads);
    else
        fprintf(out,
                "<MetricFormula t=\"combine\" frm=\"sum($%zu, $%zu)\"/>\n"
                "<MetricFormula t=\"finalize\" frm=\"$%zu\"/>\n",
                id, id, id);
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
            ":%s (%c)\" o=\"%d\" v=\"derived-incr\" md=\"%s\" t=\"%s\" partner=\"%zu\" show=\"1\" "
            "show-percent=\"%d\">\n",
            columns[column].suffix, exclusive ? 'E' : 'I',
            column == COLUMN_SUM && !exclusive ? (int)metric : -1, columns[column].description,
            type_name(exclusive), id ^ 1, column == COLUMN_SUM);
    write_formulas(out, content, metric, column, exclusive);
    /* With any other unit hpcviewer shows no values. */
    fputs("<Info><NV n=\"units\" v=\"events\"/></Info>\n</Metric>\n", out);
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
    out = put_value(out, content, metric, COLUMN_STDDEV, exclusive, spread.deviation);
    out = put_value(out, content, metric, COLUMN_MIN, exclusive, spread.min);
    return put_value(out, content, metric, COLUMN_MAX, exclusive, spread.max);
}

char *xml_put_values(char *out, const struct xml_content *content, uint32_t node)
{
    for (size_t metric = 0; metric < content->db->metrics.count; metric++) {
        out = put_columns(out, content, node, metric, false);
        out = put_columns(out, content, node, metric, true);
    }
    return out;
}
