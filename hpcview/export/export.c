/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/export.h"

#include <fnmatch.h>
#include <unistd.h>

#include "hpcview/model/selection.h"
#include "lib/base/new_file.h"
#include "lib/base/progress.h"
#include "lib/database/staging.h"
#include "lib/measurement/format.h"

#define MOST_BYTES_OPENED (512 << 20) /* a browser's longest string */

const struct export_format export_formats[] = {
    {"folded", export_folded, false, "with flamegraph.pl or speedscope"},
    {"speedscope", export_speedscope, false, "at speedscope.app"},
    {"pprof", export_pprof, true, "with go tool pprof"},
    {"perfetto", export_perfetto, true, "at ui.perfetto.dev"},
    {"firefox", export_firefox, false, "at profiler.firefox.com"},
    {"html", export_html, false, "in a browser"},
    {0},
};

_Static_assert(COUNT_OF(export_formats) <= EXPORT_MAX_FORMATS + 1, "raise EXPORT_MAX_FORMATS");

struct label export_title(const struct profile *profile)
{
    const struct database *db = profile->db;
    return label_format("%s: %s%s%s", label_fit(database_text(db, db->title), 32).text,
                        label_metric(profile).text, db->selection ? ", " : "",
                        label_fit(db->selection ? db->selection->description : "", 48).text);
}

static int check_is_no_input(const char *path, struct error *err)
{
    char *real = realpath(path, NULL);
    bool is_input = real && (staging_is_part_of_database(real) ||
                             fnmatch("*" MEASUREMENT_SUFFIX, real, 0) == 0);
    free(real);
    if (is_input)
        return error_set(
            err, "%s is part of a profile, so it is not replaced; give -o another name", path);
    return 0;
}

static int write_stream(FILE *out, const struct export_format *format,
                        const struct profile *profile, struct error *err)
{
    if (format->is_binary && isatty(fileno(out)))
        return error_set(err, "the format %s is binary, and no use on a terminal; give -o FILE",
                         format->name);
    progress_step("exporting", 0);
    progress_yield(out);
    off_t start = ftello(out);
    if (format->write(out, profile, err) < 0)
        return -1;
    if (ftello(out) - start > MOST_BYTES_OPENED)
        say("warning: at %s, this may be too large to open; --ranks, --from and --to select less",
            label_bytes((double)(ftello(out) - start)).text);
    return 0;
}

int export_run(const struct export_format *format, const struct profile *profile, const char *path,
               struct error *err)
{
    if (!path)
        return write_stream(stdout, format, profile, err);
    struct new_file file;
    new_file_guard();
    if (check_is_no_input(path, err) < 0 || new_file_open(&file, path, err) < 0)
        return -1;
    if (write_stream(file.stream, format, profile, err) == 0)
        return new_file_commit(&file, err);
    new_file_discard(&file);
    return -1;
}
