/* SPDX-License-Identifier: BSD-3-Clause */
/* growth.c - resident memory that rises all through the run. */
#include "hpcview/findings/findings.h"
#include "hpcview/label.h"
#include "hpcview/model/footprint.h"

void find_memory_growth(findings *list, const struct profile *profile)
{
    const struct database *db = profile->db;
    struct footprint *footprints = footprints_of_processes(db);
    size_t count = 0, fastest = 0;
    for (size_t i = 0; i < db->processes.count; i++) {
        count += footprints[i].bytes_per_second > 0;
        if (footprints[i].bytes_per_second > footprints[fastest].bytes_per_second)
            fastest = i;
    }
    if (count)
        findings_add(
            list, "memory-growth", 0,
            "Steady memory growth: %s grew from %s to %s resident, at %s a second, and "
            "had not levelled off%s. hpcrun --memory shows which calls hold it.",
            label_process(db, fastest).text, label_bytes(footprints[fastest].grew_from).text,
            label_bytes(footprints[fastest].grew_to).text,
            label_bytes(footprints[fastest].bytes_per_second).text,
            count > 1 ? label_format(
                            "; nor had %s",
                            label_count((double)count - 1, "other process", "other processes").text)
                            .text
                      : "");
    free(footprints);
}
