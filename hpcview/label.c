/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/label.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "hpcview/model/selection.h"
#include "lib/base/files.h"
#include "lib/base/text.h"

int label_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

void label_print_padded(FILE *out, const char *text, int width)
{
    int padding = width - label_width(text);
    fprintf(out, "%s%*s", text, padding > 0 ? padding : 0, "");
}

struct label label_format(const char *format, ...)
{
    struct label label;
    va_list args;
    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    return label;
}

static const char *skip_characters(const char *text, int count)
{
    while (*text && count-- > 0)
        text_next_character(&text);
    return text;
}

struct label label_fit(const char *text, int width)
{
    char *safe = text_printable(text);
    int excess = label_width(safe) - width;
    struct label label;
    if (excess > 0) {
        const char *gap = skip_characters(safe, (width - 3) / 3);
        label =
            label_format("%.*s...%s", (int)(gap - safe), safe, skip_characters(gap, excess + 3));
    } else {
        label = label_format("%s", safe);
    }
    free(safe);
    return label;
}

/* Copies `name` with ".." for whatever lies inside more than `kept_depth` brackets. A bracket that
 * follows no name, as in "<program root>" or "::(anonymous namespace)", is part of the name. */
static char *fold_brackets(const char *name, int kept_depth)
{
    char *folded = alloc_zeroed(3 * strlen(name) + 1, 1), *end = folded;
    int depth = 0;
    for (const char *at = name; *at;) {
        size_t length = text_operator_length(at);
        bool follows_name = at > name && at[-1] != ':';
        bool opens = !length && (*at == '<' || *at == '(') && (depth || follows_name);
        if (!length && depth && (*at == '>' || *at == ')'))
            depth--;
        length += !length;
        if (depth <= kept_depth)
            end = mempcpy(end, at, length);
        if (opens && depth++ == kept_depth && at[1] != ')')
            end = stpcpy(end, "..");
        at += length;
    }
    return folded;
}

/* Puts ".." for the outer namespaces, in place. The class and the function stay. */
static void drop_namespaces(char *name, int width)
{
    char *kept = strstr(name, "::");
    if (label_width(name) <= width || !kept || kept < name + 2 || !strstr(kept + 2, "::"))
        return;
    for (char *next; label_width(kept) + 2 > width && (next = strstr(kept + 2, "::")) &&
                     strstr(next + 2, "::");)
        kept = next;
    name[0] = name[1] = '.';
    memmove(name + 2, kept, strlen(kept) + 1);
}

struct label label_name(const char *name, int width)
{
    char *folded = alloc_text(name);
    for (int depth = 3; depth >= 0 && label_width(folded) > width; depth--) {
        char *shorter = fold_brackets(folded, depth);
        free(folded);
        folded = shorter;
    }
    drop_namespaces(folded, width);
    struct label label = label_fit(folded, width);
    free(folded);
    return label;
}

/* The file gives way if the two are too wide. */
static struct label file_and_suffix(const char *path, struct label suffix, int width)
{
    struct label file = label_fit(path_base(path), width - label_width(suffix.text));
    return label_format("%s%s", file.text, suffix.text);
}

struct label label_file_line(const char *path, uint32_t line, int width)
{
    return file_and_suffix(path, label_format(":%" PRIu32, line), width);
}

struct label label_place(const struct database *db, uint32_t context, int width)
{
    const struct db_scope *scope = context_scope(db, context);
    if (scope->file && scope->line)
        return label_file_line(database_text(db, scope->file), scope->line, width);
    if (!scope->module || !scope->entry_addr)
        return label_fit(path_base(database_text(db, scope->module)), width);
    return file_and_suffix(database_text(db, scope->module),
                           label_format("+0x%" PRIx64, scope->entry_addr), width);
}

struct label label_call_site(const struct database *db, uint32_t frame, int width)
{
    const struct db_context *call = &db->contexts.at[frame];
    if (!call->call_file || !call->call_line)
        return (struct label){""};
    return label_file_line(database_text(db, call->call_file), call->call_line, width);
}

static struct label three_digits(double value, const char *unit)
{
    int decimals = (value < 99.95) + (value < 9.995);
    return label_format("%.*f%s", decimals, value, unit);
}

struct label label_seconds(double seconds)
{
    if (!seconds)
        return label_format("0 s");
    if (seconds < 0.0009995)
        return three_digits(seconds * 1e6, " us");
    if (seconds < 0.9995)
        return three_digits(seconds * 1e3, " ms");
    return seconds < 99999.5 ? three_digits(seconds, " s") : three_digits(seconds / 3600, " h");
}

struct label label_bytes(double bytes)
{
    static const char *const units[] = {" KB", " MB", " GB", " TB", " PB"};
    if (bytes < 999.5)
        return label_format("%.0f B", bytes);
    size_t unit = 0;
    for (; bytes >= 999.5 * 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return three_digits(bytes / 1024, units[unit]);
}

struct label label_amount(const struct profile *profile, double value)
{
    static const char *const prefixes[] = {" k", " M", " G", " T", " P", " E"};
    double seconds_per_unit = profile_seconds_per_unit(profile);
    if (seconds_per_unit)
        return label_seconds(value * seconds_per_unit);
    if (metric_is_bytes(profile->db, profile->metric))
        return label_bytes(value);
    if (value < 1e5)
        return label_format("%.0f", value);
    size_t prefix = 0;
    for (; value >= 999500 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        value /= 1000;
    return three_digits(value / 1000, prefixes[prefix]);
}

struct label label_percent(double part, double whole)
{
    return label_format("%.1f%%", whole ? 100 * part / whole : 0);
}

struct label label_count(double count, const char *singular, const char *plural)
{
    struct label digits = label_format("%.0f", fmin(fmax(count, 0), 1e19)), grouped = {""};
    char *end = grouped.text;
    for (const char *digit = digits.text; *digit; digit++) {
        if (digit > digits.text && strlen(digit) % 3 == 0)
            *end++ = ',';
        *end++ = *digit;
    }
    return label_format("%s %s", grouped.text, count == 1 ? singular : plural);
}

struct label label_process(const struct database *db, size_t index)
{
    const struct db_process *process = &db->processes.at[index];
    if (process->rank < 0)
        return label_format("%s (pid %u)", label_fit(database_text(db, process->name), 32).text,
                            process->pid);
    return db->world_size > 1 ? label_format("rank %d", process->rank)
                              : label_format("the program");
}

struct label label_metric(const struct profile *profile)
{
    const char *name = metric_name(profile->db, profile->metric);
    if (metric_is_wall_time(profile->db, profile->metric))
        return label_format(strcmp(name, "realtime") ? "blocked time" : "wall time");
    return label_fit(strcmp(name, "cputime") ? name : "CPU time", 32);
}

struct label label_selection(const struct database *db)
{
    return label_format("Selection: %s", label_fit(db->selection->description, 88).text);
}

struct label label_ranks(const int32_t *ranks, size_t count, int width)
{
    struct label list = label_format(count == 1 ? "rank" : "ranks");
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last + 1] - 1 <= ranks[last])
            last++;
        struct label longer = label_format("%s%s %d", list.text, first ? "," : "", ranks[first]);
        if (last > first)
            longer = label_format("%s-%d", longer.text, ranks[last]);
        size_t left = count - last - 1;
        int room = width - (left ? label_width(label_format(" and %zu more", left).text) : 0);
        if (first && label_width(longer.text) > room)
            return label_format("%s and %zu more", list.text, count - first);
        list = longer;
    }
    return list;
}

struct label label_thread(const struct database *db, size_t index)
{
    const struct db_thread *thread = &db->threads.at[index];
    const struct db_process *process = &db->processes.at[thread->process];
    if (db->processes.count == 1)
        return label_format("thread %u", thread->number);
    return process->rank >= 0 ? label_format("rank %d, thread %u", process->rank, thread->number)
                              : label_format("process %u, thread %u", process->pid, thread->number);
}
