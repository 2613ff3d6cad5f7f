/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/budget.h"

#include <malloc.h>
#include <strings.h>
#include <time.h>

#include "hpcview/label.h"
#include "lib/base/duration.h"

static _Thread_local struct {
    struct query_limits limits;
    ptrdiff_t used_bytes;
    uint64_t start_cpu_ns, checked_ns;
    bool lacked_memory, lacked_time;
} budget;

/* A number without a unit is refused, as it could mean any of them. */
static bool parse_size(size_t *out, const char *text)
{
    static const char *const units[][3] = {
        {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}, {"T", "TB", "TiB"}};
    char *unit;
    double number = strtod(text, &unit), scale = 0;
    if (unit == text)
        return false;
    unit += *unit == ' ';
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t spelling = 0; spelling < COUNT_OF(*units); spelling++)
            if (!strcasecmp(unit, units[i][spelling]))
                scale = (double)(UINT64_C(1024) << 10 * i);
    bool is_size = (number == 0 && !*unit) || (number * scale >= 1 && number * scale < 0x1p62);
    *out = is_size ? (size_t)(number * scale) : 0;
    return is_size;
}

int query_parse_limits(struct query_limits *out, const char *time, const char *memory,
                       struct error *err)
{
    *out = QUERY_DEFAULT_LIMITS;
    if (time && !duration_parse(&out->cpu_ns, time))
        return error_set(err, "--time-limit takes " DURATION_EXAMPLES ", not '%s'", time);
    if (memory && !parse_size(&out->bytes, memory))
        return error_set(err, "--memory-limit takes a size such as 500M or 8G, not '%s'", memory);
    return 0;
}

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void budget_begin(struct query_limits limits)
{
    budget = (__typeof__(budget)){limits, .start_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID)};
}

bool budget_take(ptrdiff_t bytes)
{
    if (bytes > 0 && budget.limits.bytes &&
        budget.used_bytes + bytes > (ptrdiff_t)budget.limits.bytes) {
        budget.lacked_memory = true;
        return false;
    }
    budget.used_bytes += bytes;
    return true;
}

static bool is_cancelled(void)
{
    return budget.limits.is_cancelled && *budget.limits.is_cancelled;
}

bool budget_is_spent(void)
{
    /* Reading the CPU clock takes a system call, so it is done once a tick. */
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC_COARSE);
    if (budget.limits.cpu_ns && now_ns != budget.checked_ns) {
        budget.checked_ns = now_ns;
        budget.lacked_time =
            clock_ns(CLOCK_THREAD_CPUTIME_ID) - budget.start_cpu_ns > budget.limits.cpu_ns;
    }
    return budget.lacked_time || is_cancelled();
}

void budget_explain(struct error *err)
{
    if (is_cancelled())
        error_set(err, "the query was cancelled");
    else if (budget.lacked_time)
        error_set(err,
                  "the query took more than %s of CPU time; filter it on utid, context_id or ts, "
                  "or raise --time-limit",
                  label_seconds((double)budget.limits.cpu_ns / 1e9).text);
    else if (budget.lacked_memory)
        error_set(err,
                  "the query needed more than %s of memory; filter it, add a LIMIT, or raise "
                  "--memory-limit",
                  label_bytes((double)budget.limits.bytes).text);
}

static int block_size(void *block)
{
    return (int)malloc_usable_size(block);
}

static void *resize_block(void *block, int size)
{
    int old_size = block_size(block);
    if (!budget_take(size - old_size))
        return NULL;
    void *resized = realloc(block, (size_t)size);
    budget.used_bytes += (resized ? block_size(resized) : old_size) - size;
    return resized;
}

static void *allocate_block(int size)
{
    return resize_block(NULL, size);
}

static void free_block(void *block)
{
    budget.used_bytes -= block_size(block);
    free(block);
}

static int round_size(int size)
{
    return (size + 7) & ~7;
}

static int start_allocator(void *unused)
{
    (void)unused;
    return SQLITE_OK;
}

void budget_install(void)
{
    sqlite3_mem_methods methods = {allocate_block, free_block, resize_block,
                                   block_size,     round_size, .xInit = start_allocator};
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* which would lock around each allocation */
}
