/* SPDX-License-Identifier: BSD-3-Clause */
/* A snapshot of the node's other processes, when this one's file is first written. It reads only
 * their `stat` files, which hold no arguments. */
#include <dirent.h>
#include <sys/auxv.h>

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/proc.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/statistics/statistics.h"
#include "lib/measurement/statistics_format.h"

static const struct table_spec *table;
static uint64_t ns_per_tick;
static bool is_done;

static void write_neighbour(const char *pid, uint64_t uptime_ns)
{
    struct line path;
    line_start(&path, "/proc/");
    line_add(&path, pid);
    line_add(&path, "/stat");
    char text[1024];
    proc_read(path.text, text, sizeof text);
    char *name = strchr(text, '('), *name_end = strrchr(text, ')');
    if (!name || !name_end || !name_end[1])
        return;
    *name_end = '\0';
    const char *words = name_end + 2, state[] = {*words, '\0'};
    uint64_t start_ns = (uint64_t)proc_word(words, STAT_START_TICKS) * ns_per_tick;
    int64_t ticks = proc_word(words, STAT_USER_TICKS) + proc_word(words, STAT_SYSTEM_TICKS);
    flush_write_row(table, 0,
                    (uint64_t[]){
                        (uint64_t)proc_number(pid),
                        (uint64_t)(name + 1),
                        (uint64_t)state,
                        (uint64_t)proc_word(words, STAT_THREADS),
                        (uint64_t)proc_word(words, STAT_CPU),
                        (uint64_t)proc_word(words, STAT_RSS_PAGES) * process.settings.page_size,
                        (uint64_t)ticks * ns_per_tick,
                        uptime_ns > start_ns ? uptime_ns - start_ns : 0,
                    });
}

static void flush_process(bool is_last)
{
    (void)is_last;
    if (is_done || process.identity.origin == ORIGIN_FORK)
        return;
    is_done = true;
    int fd = sys_open("/proc", O_RDONLY | O_DIRECTORY);
    if (fd < 0)
        return;
    uint64_t uptime_ns = sys_clock_ns(CLOCK_BOOTTIME);
    _Alignas(struct dirent64) char entries[4096] = "";
    for (long size; (size = sys(SYS_getdents64, fd, entries, sizeof entries)) > 0;)
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            int64_t pid = proc_number(entry->d_name);
            if (pid > 0 && pid != process.identity.pid)
                write_neighbour(entry->d_name, uptime_ns);
            at += entry->d_reclen;
        }
    sys(SYS_close, fd);
}

static bool start_neighbours(void)
{
    if (!process.settings.statistics.neighbours || environment_local_rank() > 0)
        return false;
    ns_per_tick = NS_PER_S / getauxval(AT_CLKTCK);
    table = rows_declare(NEIGHBOUR_TABLE, NEIGHBOUR_COLUMNS);
    return true;
}

const struct part neighbours_part = {.start = start_neighbours, .flush_process = flush_process};
