/* SPDX-License-Identifier: BSD-3-Clause */
/* The reader of measurement files. Checksums are mended first, so that changes reach the parser. */
#include <assert.h>

#include "lib/base/hash.h"
#include "lib/measurement/intervals.h"
#include "lib/measurement/reader.h"
#include "lib/measurement/timeline.h"

static void mend_checksums(unsigned char *bytes, size_t size)
{
    struct record_header header;
    for (size_t at = sizeof MEASUREMENT_MAGIC + 3; at + sizeof header <= size;) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.size > size - at - sizeof header)
            return;
        header.checksum = hash_bytes(header.type, bytes + at + sizeof header, header.size);
        memcpy(bytes + at, &header, sizeof header);
        at += sizeof header + header.size;
    }
}

static void check_promises(const struct measurement *m)
{
    for (size_t i = 0; i < m->nodes.count; i++) {
        struct measurement_node node = m->nodes.at[i];
        bool placeholder = node.module == MEASUREMENT_NONE;
        assert(node.parent < i || (node.parent == MEASUREMENT_NONE && placeholder));
        assert(placeholder ? node.file_addr < PLACEHOLDER_KINDS : node.module < m->modules.count);
    }
    for (const struct measurement_thread *t = m->threads.at; t < m->threads.at + m->threads.count;
         t++) {
        assert(t->last_node < m->nodes.count || t->last_node == MEASUREMENT_NONE);
        for (size_t i = 0; i < t->costs.count; i++) {
            struct measurement_cost cost = t->costs.at[i];
            assert(cost.node < m->nodes.count && cost.metric < m->metrics.count && cost.value >= 0);
        }
    }
}

static void check_times(const struct measurement *m)
{
    struct timeline timeline = {0};
    struct interval_reader reader;
    interval_reader_open(&reader, m);
    for (size_t thread = 0; thread < m->threads.count; thread++) {
        measurement_timeline(&timeline, m, thread);
        for (size_t i = 0; i < timeline.entries.count; i++) {
            struct timeline_entry entry = timeline.entries.at[i];
            assert(entry.node < m->nodes.count && entry.metric < m->metrics.count);
        }
        interval_reader_read(&reader, thread);
        for (size_t i = 0; i < reader.intervals.count; i++) {
            struct interval interval = reader.intervals.at[i];
            assert(interval.parent < i || interval.parent == MEASUREMENT_NONE);
            assert(interval.start_ns <= interval.end_ns);
        }
    }
    interval_reader_close(&reader);
    vec_free(&timeline.entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned char *bytes = memcpy(alloc_zeroed(size, 1), data, size);
    mend_checksums(bytes, size);
    struct measurement measurement;
    struct error err;
    if (measurement_parse(&measurement, bytes, size, "fuzz", &err) == 0) {
        check_promises(&measurement);
        check_times(&measurement);
        measurement_free(&measurement);
    }
    free(bytes);
    return 0;
}
