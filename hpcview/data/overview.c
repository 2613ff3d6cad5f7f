/* SPDX-License-Identifier: BSD-3-Clause */
/* The report's section on memory, and the data command. */
#include <string.h>
#include <strings.h>

#include "hpcview/data/data.h"
#include "hpcview/data/detail.h"

enum {
    REPORT_ROWS = 5,
    OVERVIEW_ROWS = 12,
    OVERVIEW_GROUPS = 8,
    GROUP_LINES = 3,
    MAX_MATCHES = 5,
};

static const double least_share = 0.005;

static void print_totals(struct page *page, const struct data *data)
{
    bool is_one = data->largest_peak == data->all.peak_live;
    page_heading(page, "Memory", data->is_exact ? "every allocation" : "small blocks are sampled");
    page_item(page, "Peak %s%s; %s in %s%s", label_bytes(data->largest_peak).text,
              is_one ? "" : " in the largest process", label_bytes(data->all.allocated).text,
              label_count(data->all.calls, "allocation", "allocations").text,
              data->all.leaked
                  ? label_format("; %s never freed", label_bytes(data->all.leaked).text).text
                  : "");
}

static struct label bytes_or_blank(double bytes)
{
    return bytes ? label_bytes(bytes) : (struct label){""};
}

static json_t *object_json(const struct data *data, const struct data_object *object)
{
    struct label variable = data_variable(data, object);
    json_t *json = json_pack("{sI so so so so}", "id", (json_int_t)object->id, "kind",
                             jsonify_text(object->kind), "name", jsonify_text(object->name),
                             "variable", jsonify_text(*variable.text ? variable.text : NULL),
                             "where", jsonify_code(data->db, object->context));
    jsonify_set(json, "cost", object->cost.value);
    jsonify_set(json, "remote", object->cost.remote / (object->cost.local + object->cost.remote));
    jsonify_set(json, "bytes", object->bytes);
    jsonify_set(json, "peak_live", object->peak_live);
    jsonify_set(json, "leaked", object->leaked);
    return json;
}

/* Returns the rows as JSON. */
static json_t *print_table(struct page *page, const struct data *data, size_t limit)
{
    bool shows_remote = data->numa_nodes > 1 && data->attributed;
    int width = DATA_NAME_WIDTH - (shows_remote ? 7 : 0) - 4;
    const char *cost = !data->attributed                         ? ""
                       : profile_seconds_per_unit(data->profile) ? "time"
                                                                 : "share";
    const struct page_column columns[] = {
        {cost, 2, 6},
        shows_remote ? (struct page_column){"remote", 1, 6} : (struct page_column){"", 0, 0},
        {"size", 1, 8},
        {"at peak", 1, 8},
        {"leaked", 1, 8},
        {"object", 2, -width},
        {"where", 2, 0},
    };
    struct data_object *ranked = data_rank_objects(data);
    json_t *rows = json_array();
    if (data->objects.count)
        page_table(page, columns, COUNT_OF(columns));
    for (size_t i = 0; i < data->objects.count && i < limit; i++) {
        const struct data_object *object = &ranked[i];
        if (i && data_importance(data, object) < least_share)
            break;
        double located = object->cost.local + object->cost.remote;
        json_array_append_new(rows, object_json(data, object));
        page_row(page,
                 object->cost.value ? label_percent(object->cost.value, data->profile->total).text
                                    : "",
                 shows_remote && located ? label_percent(object->cost.remote, located).text : "",
                 bytes_or_blank(object->bytes).text, bytes_or_blank(object->peak_live).text,
                 bytes_or_blank(object->leaked).text, data_object_label(data, object, width).text,
                 label_place(data->db, object->context, DATA_PLACE_WIDTH).text);
    }
    free(ranked);
    return rows;
}

void data_print_cautions(struct page *page, const struct data *data)
{
    const struct profile *profile = data->profile;
    if (data->uses.count && !data_metric_is_counted(profile))
        page_item(
            page, "%s by object is %s; %s is unattributed.", label_metric(profile).text,
            data->estimated || !data->attributed ? "an estimate from the sampled instructions"
                                                 : "from precise addresses",
            label_percent(profile->total > data->attributed ? profile->total - data->attributed : 0,
                          profile->total)
                .text);
    if (data->all.unseen * data->page_size > 0.01 * data->all.peak_live)
        page_item(page, "The first touch of %s was unseen, as when the kernel fills a buffer.",
                  label_count(data->all.unseen, "page", "pages").text);
    if (data->lost_faults)
        page_item(page, "Warning: %s came faster than they could be read.",
                  label_count(data->lost_faults, "page fault", "page faults").text);
    if (data->untracked_blocks)
        page_item(page, "Warning: %s could not be tracked, for lack of memory.",
                  label_count(data->untracked_blocks, "block", "blocks").text);
}

json_t *data_summarise(struct page *page, const struct profile *profile)
{
    struct data data;
    data_load(&data, profile);
    json_t *json = data.is_measured ? json_pack("{sb}", "exact", data.is_exact) : json_null();
    if (data.is_measured) {
        jsonify_set(json, "peak_live", data.largest_peak);
        jsonify_set(json, "allocated", data.all.allocated);
        jsonify_set(json, "allocations", data.all.calls);
        jsonify_set(json, "leaked", data.all.leaked);
        jsonify_set(json, "attributed", data.attributed);
        jsonify_set(json, "estimated", data.estimated);
        jsonify_set(json, "unseen_pages", data.all.unseen);
        jsonify_set(json, "lost_faults", data.lost_faults);
        jsonify_set(json, "untracked_blocks", data.untracked_blocks);
        print_totals(page, &data);
        json_object_set_new(json, "objects", print_table(page, &data, REPORT_ROWS));
        data_print_cautions(page, &data);
    }
    data_free(&data);
    return json;
}

static bool is_worth_showing(const struct data *data, const data_uses *groups, size_t i)
{
    return i < groups->count && i < OVERVIEW_GROUPS &&
           (!i || groups->at[i].cost.value >= least_share * data->profile->total);
}

static void print_overview(FILE *out, const struct data *data)
{
    struct page page = page_on(out, PAGE_TEXT);
    print_totals(&page, data);
    json_decref(print_table(&page, data, OVERVIEW_ROWS));
    data_print_cautions(&page, data);
    if (!data->attributed)
        return;
    fprintf(out, "\nFrom object to code (%s)\n", label_metric(data->profile).text);
    data_uses objects = data_group(data, &data->uses, BY_OBJECT, NULL, 0);
    for (size_t i = 0; is_worth_showing(data, &objects, i); i++)
        if (objects.at[i].object != DATABASE_NONE)
            data_print_object_loops(out, data, objects.at[i].object, GROUP_LINES);
    fputs("\nFrom code to object\n", out);
    data_uses loops = data_group(data, &data->uses, BY_LOOP, NULL, 0);
    for (size_t i = 0; is_worth_showing(data, &loops, i); i++)
        data_print_loop_objects(out, data, &loops.at[i], GROUP_LINES + 1);
    vec_free(&objects);
    vec_free(&loops);
}

/* With or without its namespaces or module, in any letter case. */
static bool is_named(const char *name, const char *subject)
{
    size_t length = strlen(name), wanted = strlen(subject);
    return length >= wanted && !strcasecmp(name + length - wanted, subject) &&
           (length == wanted || name[length - wanted - 1] == ':');
}

static bool is_at(const struct data *data, uint32_t context, const char *subject)
{
    return context_scope(data->db, context)->line &&
           !strcmp(label_place(data->db, context, LABEL_MAX_WIDTH).text, subject);
}

static bool names_object(const struct data *data, const struct data_object *object,
                         const char *subject)
{
    return !strcmp(label_format("@%u", object->id).text, subject) ||
           is_named(object->name, subject) || is_at(data, object->context, subject);
}

/* An OpenMP body, such as "solve._omp_fn.0", goes by its host's name too. */
static bool names_code(const struct data *data, uint32_t context, const char *subject)
{
    const struct db_scope *function = context_scope(data->db, data->profile->frame[context]);
    const char *name = database_text(data->db, function->name);
    char *host = alloc_format("%.*s", (int)strcspn(name, ". "), name);
    bool matches =
        is_named(name, subject) || is_named(host, subject) || is_at(data, context, subject);
    free(host);
    return matches;
}

static int print_subject(FILE *out, const struct data *data, const char *subject, struct error *err)
{
    size_t objects = 0, places = 0;
    struct data_object *ranked = data_rank_objects(data);
    bool *is_variable = data_find_variable(data, subject);
    for (size_t i = 0; *subject && i < data->objects.count; i++)
        if ((is_variable[ranked[i].id] || names_object(data, &ranked[i], subject)) &&
            objects++ < MAX_MATCHES)
            data_print_object(out, data, &ranked[i]);
    free(is_variable);
    free(ranked);
    if (objects > MAX_MATCHES)
        fprintf(out, "\nand %zu lesser objects of that name\n", objects - MAX_MATCHES);
    data_uses loops = data_group(data, &data->uses, BY_LOOP, NULL, 0);
    for (size_t i = 0; *subject && i < loops.count; i++) {
        if (!names_code(data, loops.at[i].context, subject))
            continue;
        if (!places++)
            fprintf(out, "\nFrom code to object (%s)\n", label_metric(data->profile).text);
        data_print_loop_objects(out, data, &loops.at[i], OVERVIEW_ROWS);
    }
    vec_free(&loops);
    if (!objects && !places)
        return error_set(
            err,
            "no object, sampled function or loop is called '%s'; leave the name out for a list",
            subject);
    fputc('\n', out);
    data_print_cautions(&(struct page){.out = out}, data);
    return 0;
}

int data_print(FILE *out, const struct profile *profile, const char *subject, struct error *err)
{
    struct data data;
    data_load(&data, profile);
    int rc = 0;
    if (!data.is_measured)
        rc = error_set(err, "this run did not measure memory; measure again with hpcrun --memory");
    else if (subject)
        rc = print_subject(out, &data, subject, err);
    else
        print_overview(out, &data);
    data_free(&data);
    return rc;
}
