/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/kernel_names.h"

#include <string.h>

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"
#include "lib/base/hash.h"

#define SYMBOLS_FILE "/proc/kallsyms"
/* The kernel takes some 50 ms to list its symbols, so a run waits this long between scans. */
#define SCAN_INTERVAL_NS (10 * NS_PER_S)

enum {
    MAX_NUMBERS = 1 << 14,
    SLOTS = 2 * MAX_NUMBERS,
    NAME_SIZE = 96,
    BUFFER_SIZE = 64 * 1024,
};

/* Numbers go in order of arrival, so they say nothing of the addresses. */
static _Atomic uint32_t number_count;
static _Atomic uint64_t addrs[MAX_NUMBERS];
static _Atomic uint16_t slots[SLOTS];

/* The flusher's. */
static const struct table_spec *names_table;
static uint32_t named_count;
static uint64_t last_scan_ns;

uint32_t kernel_number_of(uint64_t addr)
{
    for (uint64_t at = hash_mix(0, addr);; at++) {
        uint16_t number = slots[at % SLOTS];
        if (number && addrs[number] == addr)
            return number;
        if (number)
            continue;
        uint32_t fresh = number_count < MAX_NUMBERS - 1 ? ++number_count : MAX_NUMBERS;
        if (fresh >= MAX_NUMBERS)
            return 0;
        addrs[fresh] = addr;
        /* After a lost race the address has two numbers, which get one name. */
        atomic_compare_exchange_strong(&slots[at % SLOTS], &number, (uint16_t)fresh);
        return fresh;
    }
}

static uint64_t parse_addr(const char **text)
{
    uint64_t addr = 0;
    for (; **text > ' '; ++*text)
        addr = addr << 4 | (uint64_t)(**text <= '9' ? **text - '0' : **text - 'a' + 10);
    return addr;
}

bool kernel_has_names(void)
{
    /* The list may start with per-CPU data at address 0. */
    char text[1024] = "";
    int fd = sys_open(SYMBOLS_FILE, O_RDONLY);
    if (fd < 0)
        return false;
    sys(SYS_read, fd, text, sizeof text - 1);
    sys(SYS_close, fd);
    for (const char *line = text; strchr(line, '\n'); line = strchr(line, '\n') + 1)
        if (parse_addr(&line))
            return true;
    return false;
}

/* An address to name, with the last symbol between it and the one before. */
struct wanted {
    uint64_t addr, symbol_addr;
    uint32_t number;
    char name[NAME_SIZE];
};

struct scan {
    char buffer[BUFFER_SIZE];
    uint32_t count;
    struct wanted wanted[]; /* by address */
};

static uint32_t first_at_or_above(const struct scan *scan, uint64_t addr)
{
    uint32_t low = 0;
    for (uint32_t high = scan->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (scan->wanted[middle].addr < addr)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void want(struct scan *scan, uint32_t number)
{
    uint32_t at = first_at_or_above(scan, addrs[number]);
    memmove(&scan->wanted[at + 1], &scan->wanted[at], (scan->count++ - at) * sizeof *scan->wanted);
    scan->wanted[at] = (struct wanted){.addr = addrs[number], .number = number};
}

/* "ffffffff81000000 T name\t[module]". Modules are listed in no order. */
static void take_symbol(struct scan *scan, const char *line)
{
    uint64_t addr = parse_addr(&line);
    if (!addr || !line[0] || !line[1] || !strchr("tTwW", line[1]) || !line[2])
        return;
    uint32_t at = first_at_or_above(scan, addr);
    struct wanted *wanted = &scan->wanted[at];
    if (at == scan->count || addr < wanted->symbol_addr)
        return;
    wanted->symbol_addr = addr;
    /* A dot starts a compiler's suffix, such as ".isra.0". */
    size_t length = 0;
    for (line += 3; length < NAME_SIZE - 1 && line[length] > ' ' && line[length] != '.'; length++)
        wanted->name[length] = line[length];
    wanted->name[length] = '\0';
}

static void read_symbols(struct scan *scan, int fd)
{
    size_t kept = 0;
    for (long got; (got = sys(SYS_read, fd, scan->buffer + kept, BUFFER_SIZE - kept)) > 0;) {
        char *line = scan->buffer, *end = line + kept + got;
        for (char *next; (next = memchr(line, '\n', (size_t)(end - line))); line = next + 1) {
            *next = '\0';
            take_symbol(scan, line);
        }
        kept = (size_t)(end - line);
        memmove(scan->buffer, line, kept);
    }
}

static void write_names(struct scan *scan)
{
    const char *name = "";
    for (uint32_t i = 0; i < scan->count; i++) {
        const struct wanted *wanted = &scan->wanted[i];
        name = wanted->symbol_addr ? wanted->name : name;
        flush_write_row(names_table, 0, (uint64_t[]){wanted->number, (uint64_t)name});
    }
}

static void name_new_numbers(bool is_last)
{
    uint32_t end = named_count;
    while (end + 1 < MAX_NUMBERS && addrs[end + 1])
        end++;
    if (end == named_count ||
        (!is_last &&
         monotonic_ns() - (last_scan_ns ?: process.start_monotonic_ns) < SCAN_INTERVAL_NS))
        return;
    size_t size = sizeof(struct scan) + (end - named_count) * sizeof(struct wanted);
    int fd = sys_open(SYMBOLS_FILE, O_RDONLY);
    struct scan *scan = fd < 0 ? NULL : memory_map(size);
    if (scan) {
        while (named_count < end)
            want(scan, ++named_count);
        read_symbols(scan, fd);
        write_names(scan);
        memory_unmap(scan, size);
    }
    if (fd >= 0)
        sys(SYS_close, fd);
    last_scan_ns = monotonic_ns();
}

static bool start(void)
{
    names_table = rows_declare(KERNEL_TABLE, KERNEL_COLUMNS);
    return true;
}

static void forget_parent(void)
{
    if (number_count) {
        memset(addrs, 0, sizeof addrs);
        memset(slots, 0, sizeof slots);
    }
    number_count = named_count = 0;
    last_scan_ns = 0;
}

const struct part kernel_names_part = {
    .start = start, .after_fork = forget_parent, .flush_process = name_new_numbers};
