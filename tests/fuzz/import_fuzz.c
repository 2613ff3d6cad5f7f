/* SPDX-License-Identifier: BSD-3-Clause */
/* import_fuzz.c - the reader of HPCToolkit's databases. An input that starts like XML is
 * experiment.xml. Any other is a thread's file or a merged one, as its first byte chooses, beside a
 * small fixed experiment.xml; it is put within the marks that such a file begins and ends with. */
#include <assert.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/database/format.h"
#include "lib/database/import/import.h"
#include "lib/database/timeline.h"

static const char small_xml[] =
    "<HPCToolkitExperiment version='2.2'><Metric i='0' n='x:Sum (I)' v='final' t='inclusive'/>"
    "<MetricDB i='0' n='x (I)' db-glob='*.metric-db'/><TraceDB u='1000000000'/>"
    "<Procedure i='1' n='f'/><SecCallPathProfileData><M n='0' v='1e90'/><PF i='2' n='1' it='2'>"
    "<S i='3' it='1'/></PF></SecCallPathProfileData></HPCToolkitExperiment>";

#define VALUES "HPCPROF-metricdb__00.10b\0\0\0\3\0\0\0\1"
#define TRACE "HPCRUN-trace______01.01b\0\0\0\0\0\0\0"
#define ONE_PART "\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\30"
#define MERGED_END "\xff\xff\xff\xff\xde\xad\xf0\x0d"
#define KIND(name, start, end)                                                                     \
    {                                                                                              \
        name, start, sizeof(start) - 1, end                                                        \
    }

static const struct kind {
    const char *name, *start;
    size_t start_size;
    const char *end;
} kinds[] = {
    KIND(DATABASE_XML, "", ""),
    KIND("1.a-0-0-0-1-0.metric-db", VALUES, ""),
    KIND("1.a-0-0-0-1-0.metric-db", "HPCPROF-metricdb__", ""),
    KIND("a-0-0-0-1-0.hpctrace", TRACE, ""),
    KIND("experiment-1.mdb", "", MERGED_END),
    KIND("experiment-1.mdb", ONE_PART VALUES, MERGED_END),
    KIND("experiment.mt", ONE_PART TRACE, MERGED_END),
};

static char *folder;

static void remove_folder(void)
{
    struct error err;
    files_remove_tree(folder, &err);
}

/* Returns its path. */
static char *write_file(const struct kind *kind, const void *data, size_t size)
{
    char *path = alloc_format("%s/%s", folder, kind->name);
    FILE *out = fopen(path, "w");
    assert(out);
    fwrite(kind->start, 1, kind->start_size, out);
    fwrite(data, 1, size, out);
    fputs(kind->end, out);
    fclose(out);
    return path;
}

static void check(const struct database *db)
{
    struct error err;
    assert(database_check_index(db, &err) == 0 && database_check_values(db, &err) == 0);
    for (size_t thread = 0; thread < db->threads.count; thread++) {
        db_samples samples;
        assert(database_samples(&samples, db, thread, &err) == 0);
        for (size_t i = 0; i < samples.count; i++) {
            const struct db_sample *sample = &samples.at[i];
            assert(sample->context < db->contexts.count && sample->metric < db->metrics.count);
            assert(db->scopes.at[db->contexts.at[sample->context].scope].kind == CONTEXT_LINE);
            assert(!i || sample[-1].time_ns <= sample->time_ns);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!folder) {
        folder = mkdtemp(alloc_format("%s/import-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp"));
        assert(folder);
        atexit(remove_folder);
    }
    bool is_xml = !size || data[0] == '<';
    char *paths[] = {
        is_xml ? write_file(kinds, data, size) : write_file(kinds, small_xml, strlen(small_xml)),
        is_xml ? NULL
               : write_file(&kinds[1 + data[0] % (COUNT_OF(kinds) - 1)], data + 1, size - 1)};
    struct database db;
    struct error err;
    if (database_import(&db, folder, &err) == 0) {
        check(&db);
        database_close(&db);
    }
    for (size_t i = 0; i < COUNT_OF(paths) && paths[i]; i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
    return 0;
}
