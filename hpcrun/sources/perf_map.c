/* SPDX-License-Identifier: BSD-3-Clause */
/* Keeps /tmp/perf-PID.map, in which a JIT compiler names its code, once such code has been sampled.
 * The file stays on the node and may be gone by the time of the analysis. */
#include <sys/stat.h>

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"

#define MAX_MAP_SIZE (64 << 20)

static const struct table_spec *table;
static long kept_size;

static bool start(void)
{
    table = rows_declare(PERF_MAP_TABLE, PERF_MAP_COLUMNS);
    return true;
}

static void after_fork(void)
{
    kept_size = 0;
}

/* /tmp is shared, so the file may be another user's, or left by an earlier process with our pid. */
static bool is_this_process_map(int fd)
{
    struct stat status = {0};
    return sys(SYS_fstat, fd, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_uid == sys(SYS_geteuid) &&
           timespec_ns(status.st_mtim) + NS_PER_S >= process.identity.start_ns;
}

static void flush_process(bool is_last)
{
    (void)is_last;
    if (!modules_include_anonymous())
        return;
    struct line path;
    line_start(&path, "/tmp/perf-");
    line_add_number(&path, process.identity.pid, 10, 1);
    line_add(&path, ".map");
    int fd = sys_open(path.text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return;
    char piece[4096];
    bool ours = is_this_process_map(fd);
    for (long size; ours && kept_size < MAX_MAP_SIZE; kept_size += size) {
        size = sys(SYS_pread64, fd, piece, sizeof piece - 1, kept_size);
        if (size <= 0)
            break;
        piece[size] = '\0';
        flush_write_row(table, 0, (uint64_t[]){(uint64_t)piece});
    }
    sys(SYS_close, fd);
}

const struct part perf_map_part = {
    .start = start, .after_fork = after_fork, .flush_process = flush_process};
