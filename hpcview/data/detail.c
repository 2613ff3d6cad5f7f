/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/data/detail.h"

#include <string.h>

#define MAX_LINES 8

static void print_line(FILE *out, const struct data *data, struct data_cost cost, int indent,
                       struct label name, struct label place)
{
    fprintf(out, "  %6s %8s  %*s", label_percent(cost.value, data->profile->total).text,
            label_amount(data->profile, cost.value).text, indent, "");
    bool shows_remote = data->numa_nodes > 1 && cost.local + cost.remote > 0;
    label_print_padded(out, name.text,
                       *place.text || shows_remote ? DATA_NAME_WIDTH + 8 - indent : 0);
    label_print_padded(out, place.text, shows_remote ? DATA_PLACE_WIDTH : 0);
    if (shows_remote)
        fprintf(out, " %s remote", label_percent(cost.remote, cost.local + cost.remote).text);
    fputc('\n', out);
}

static void print_code_line(FILE *out, const struct data *data, const struct data_use *use,
                            int indent)
{
    print_line(out, data, use->cost, indent, data_code_label(data, use->context, DATA_NAME_WIDTH),
               label_place(data->db, use->context, DATA_PLACE_WIDTH));
}

static void print_object_line(FILE *out, const struct data *data, uint32_t id,
                              struct data_cost cost, int indent)
{
    if (id == DATABASE_NONE)
        return print_line(out, data, cost, indent, data_object_label(data, NULL, 0),
                          (struct label){""});
    const struct data_object *object = &data->objects.at[id];
    struct label number = label_format("@%u ", id);
    print_line(
        out, data, cost, indent,
        label_format(
            "%s%s", number.text,
            data_object_label(data, object, DATA_NAME_WIDTH + 4 - label_width(number.text)).text),
        label_place(data->db, object->context, DATA_PLACE_WIDTH));
}

static void print_loops(FILE *out, const struct data *data, uint32_t object, size_t limit)
{
    data_uses loops = data_group(data, &data->uses, BY_LOOP, data_is_of_object, object);
    for (size_t i = 0; i < loops.count && i < limit; i++)
        print_code_line(out, data, &loops.at[i], 2);
    vec_free(&loops);
}

void data_print_object_loops(FILE *out, const struct data *data, uint32_t object, size_t limit)
{
    print_object_line(out, data, object, data->objects.at[object].cost, 0);
    print_loops(out, data, object, limit);
}

void data_print_loop_objects(FILE *out, const struct data *data, const struct data_use *loop,
                             size_t limit)
{
    print_code_line(out, data, loop, 0);
    data_uses objects = data_group(data, &data->uses, BY_OBJECT, data_is_in_loop, loop->context);
    for (size_t i = 0; i < objects.count && i < limit; i++)
        print_object_line(out, data, objects.at[i].object, objects.at[i].cost, 2);
    vec_free(&objects);
}

static void print_allocation(FILE *out, const struct data *data, const struct data_object *object)
{
    if (object->calls)
        fprintf(out, "  %s in %s; %s at the peak; %s never freed\n",
                label_bytes(object->allocated).text,
                label_count(object->calls, "allocation", "allocations").text,
                label_bytes(object->peak_live).text, label_bytes(object->leaked).text);
    const struct profile *profile = data->profile;
    uint32_t frame = profile->frame[object->context];
    for (int depth = 0; depth < MAX_LINES; depth++) {
        uint32_t caller = profile_caller(profile, frame);
        if (caller == DATABASE_NONE || !context_scope(data->db, caller)->module)
            break;
        fprintf(out, "  called from %s  %s\n", data_code_label(data, caller, DATA_NAME_WIDTH).text,
                label_call_site(data->db, frame, DATA_PLACE_WIDTH).text);
        frame = caller;
    }
}

static void print_toucher(FILE *out, const struct data *data, const struct data_use *toucher)
{
    struct touch_map map = data_touch_map(data, toucher->object, toucher->thread);
    fprintf(out, "  %15s  %s", label_count(toucher->cost.value, "page", "pages").text,
            label_thread(data->db, toucher->thread).text);
    for (const char *lead = ", on node "; map.nodes; map.nodes &= map.nodes - 1, lead = ", ")
        fprintf(out, "%s%d", lead, __builtin_ctzll(map.nodes));
    fprintf(out, "\n%19s|", "");
    for (int part = 0; part < TOUCH_PARTS; part++)
        fputc(!map.shares[part] ? '.' : map.shares[part] > 0.5 ? '#' : '+', out);
    fputs("|\n", out);
}

static void print_first_touch(FILE *out, const struct data *data, const struct data_object *object)
{
    if (!object->pages && !object->unseen)
        return;
    fputs("\nFirst touched by (start to end of each block; #: most of that part, +: some)\n", out);
    data_uses threads = data_group(data, &data->touches, BY_THREAD, data_is_of_object, object->id);
    for (size_t i = 0; i < threads.count && i < MAX_LINES; i++)
        print_toucher(out, data, &threads.at[i]);
    if (threads.count > MAX_LINES)
        fprintf(out, "%19sand %zu more threads\n", "", threads.count - MAX_LINES);
    if (object->unseen)
        fprintf(out, "  %15s  unseen: filled by the kernel, as in read\n",
                label_count(object->unseen, "page", "pages").text);
    data_uses loops = data_group(data, &data->touches, BY_LOOP, data_is_of_object, object->id);
    fputs(loops.count ? "\nFirst touched in\n" : "", out);
    for (size_t i = 0; i < loops.count && i < MAX_LINES; i++) {
        uint32_t context = data_program_code(data, loops.at[i].context);
        fprintf(out, "  %15s  ", label_count(loops.at[i].cost.value, "page", "pages").text);
        label_print_padded(out, data_code_label(data, context, DATA_NAME_WIDTH).text,
                           DATA_NAME_WIDTH + 8);
        fprintf(out, "%s\n", label_place(data->db, context, DATA_PLACE_WIDTH).text);
    }
    vec_free(&threads);
    vec_free(&loops);
}

/* What the hardware said of its loads, if anything. */
static void print_sources(FILE *out, const struct data *data, const struct data_object *object)
{
    static const char *const sources[] = {"L1", "L2", "L3", "other cache", "memory"};
    struct table_rows rows = database_table(data->db, TABLE_DATA_COST);
    for (size_t s = 0; s < COUNT_OF(sources); s++) {
        double value = 0, samples = 0, latency = 0;
        for (size_t i = 0; i < data->uses.count; i++) {
            const struct data_use *use = &data->uses.at[i];
            uint64_t source = (uint64_t)table_cell(rows, use->row, DATA_COST_SOURCE).integer;
            int64_t cycles = table_cell(rows, use->row, DATA_COST_LATENCY).integer;
            if (use->object != object->id || source >= data->db->strings.count ||
                strcmp(database_text(data->db, (uint32_t)source), sources[s]) != 0)
                continue;
            value += use->cost.value;
            latency += cycles > 0 ? (double)cycles : 0;
            samples +=
                cycles > 0 ? (double)table_cell(rows, use->row, DATA_COST_SAMPLES).integer : 0;
        }
        if (value > 0)
            fprintf(out, "  %s served from %s%s\n", label_percent(value, object->cost.value).text,
                    sources[s],
                    samples > 0
                        ? label_format(", in %.0f cycles on average", latency / samples).text
                        : "");
    }
}

void data_print_object(FILE *out, const struct data *data, const struct data_object *object)
{
    struct label place = label_place(data->db, object->context, 40);
    fprintf(out, "\n@%u %s: %s, %s%s%s\n", object->id, data_object_label(data, object, 60).text,
            label_fit(object->kind, 10).text, label_bytes(object->bytes).text,
            *place.text ? ", " : "", place.text);
    print_allocation(out, data, object);
    print_first_touch(out, data, object);
    if (!object->cost.value)
        return;
    fprintf(out, "\nIts %s\n", label_metric(data->profile).text);
    data_print_object_loops(out, data, object->id, 2 * (size_t)MAX_LINES);
    print_sources(out, data, object);
}
