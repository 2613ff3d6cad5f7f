/* SPDX-License-Identifier: BSD-3-Clause */
/* The memory part's tables, against plain models; and its decoders, on fixtures. */
#include <stdlib.h>
#include <string.h>

#include "hpcrun/arch/operand.h"
#include "hpcrun/memory/blocks.h"
#include "hpcrun/memory/precise.h"
#include "hpcrun/memory/ranges.h"
#include "hpcrun/sources/ring.h"
#include "hpcview/data/names.h"
#include "tests/unit/check.h"

static uint64_t random_below(uint64_t limit)
{
    return ((uint64_t)random() << 31 | (uint64_t)random()) % limit;
}

static void blocks_match_a_model(void **state)
{
    (void)state;
    enum {
        COUNT = 40000
    };
    static uint64_t model[COUNT];
    srandom(1);
    blocks_reset(false);
    for (int turn = 0; turn < 20 * COUNT; turn++) {
        uint64_t at = random_below(COUNT), addr = 0x10000 + at * (at % 2 ? 8 : 4096 * 16);
        struct block found = {0};
        assert_true(!model[at] || block_may_be_tracked((void *)addr));
        uint64_t bytes = random_below(2) * (1 + random_below(1000));
        if (bytes)
            assert_true(blocks_put(&(struct block){.addr = addr, .bytes = bytes}, &found));
        else
            blocks_take(&found, addr);
        assert_int_equal(found.addr ? found.bytes : 0, model[at]);
        model[at] = bytes;
    }
}

/* Neighbours of very different sizes, which then give way to others at the same addresses. */
static void ranges_are_found_to_the_byte(void **state)
{
    (void)state;
    enum {
        COUNT = 500
    };
    srandom(2);
    for (int round = 0; round < 4; round++) {
        struct range *ranges[COUNT];
        uint64_t at = 0x7000;
        for (uint32_t i = 0; i < COUNT; i++) {
            uint64_t size = RANGE_MIN_SIZE + random_below(1ull << random_below(38));
            ranges[i] = ranges_add(at, size, i);
            at += size + random_below(2) * 16;
        }
        for (int i = 0; i < COUNT; i++) {
            uint64_t start = ranges[i]->start, size = ranges[i]->size;
            uint64_t inside = start + random_below(size);
            assert_ptr_equal(ranges_find(start), ranges[i]);
            assert_ptr_equal(ranges_find(inside), ranges[i]);
            assert_ptr_equal(ranges_find(start + size - 1), ranges[i]);
            assert_ptr_not_equal(ranges_find(start + size), ranges[i]);
            ranges_remove(ranges[i]);
            assert_null(ranges_find(inside));
        }
    }
}

static uint64_t visited_origins;

static void note_origin(struct range *range)
{
    visited_origins |= 1ull << range->origin;
}

static void ranges_are_visited_across_the_address_space(void **state)
{
    (void)state;
    ranges_after_fork();
    for (uint32_t bit = 24; bit < 48; bit++)
        ranges_add((1ull << bit) + 4096, 65536ull << bit % 8, bit);
    ranges_visit(note_origin);
    assert_int_equal(visited_origins, (1ull << 48) - (1ull << 24));
}

#define PC 0x400000
#define REG(number) (((uint64_t)(number) + 1) << 24)

typedef struct operand decoder(const unsigned char *, uint64_t);

static uint64_t addr_after(decoder *decode, const void *bytes, size_t size, const char *next)
{
    unsigned char code[OPERAND_CODE_SIZE + OPERAND_CODE_AFTER] = {0};
    memset(code, 0x90, OPERAND_CODE_SIZE);
    memcpy(code + OPERAND_CODE_SIZE - size, bytes, size);
    memcpy(code + OPERAND_CODE_SIZE, next, strnlen(next, OPERAND_CODE_AFTER));
    uint64_t registers[32];
    for (int i = 0; i < 32; i++)
        registers[i] = REG(i);
    return operand_addr(decode(code, PC), registers);
}

#define X86(bytes) addr_after(operand_decode_x86_64, bytes, sizeof(bytes) - 1, "")
#define ARM(word) addr_after(operand_decode_aarch64, &(uint32_t){word}, 4, "")

static void x86_operands(void **state)
{
    (void)state;
    enum {
        RAX,
        RDX,
        RCX,
        RBX,
        RSI,
        RDI
    };
    assert_int_equal(X86("\x48\x03\x14\xc7"), REG(RDI) + 8 * REG(RAX)); /* add (%rdi,%rax,8),%rdx */
    assert_int_equal(X86("\xf2\x0f\x11\x41\xf8"), REG(RCX) - 8);        /* movsd %xmm0,-8(%rcx) */
    assert_int_equal(X86("\x8b\x04\x86"), REG(RSI));                    /* mov (%rsi,%rax,4),%eax */
    assert_int_equal(X86("\x8b\x05\x10\x00\x00\x00"), PC + 16);         /* mov 16(%rip),%eax */
    assert_int_equal(X86("\x48\x39\x03\x75\xf0"), REG(RBX));            /* cmp %rax,(%rbx); jne */
    assert_int_equal(X86("\xc4\xe2\xed\x92\x04\xcf"), REG(RDI));        /* vgatherdpd */
    assert_int_equal(X86("\x48\x8b\x00"), 0);                           /* mov (%rax),%rax */
    assert_int_equal(X86("\x48\x8d\x14\xc7"), 0);                       /* lea */
    assert_int_equal(X86("\x0f\x1f\x40\x00"), 0);                       /* nopl 0(%rax) */
    assert_int_equal(X86("\x48\x8b\x17\x48\x01\xd0"), 0);               /* a load, then add */
    assert_int_equal(addr_after(operand_decode_x86_64, "", 0, "\xf3\x48\xab"),
                     REG(RDI)); /* rep stos */
}

static void aarch64_operands(void **state)
{
    (void)state;
    assert_int_equal(ARM(0xf9400820), REG(1) + 16);         /* ldr x0, [x1, #16] */
    assert_int_equal(ARM(0xf8627820), REG(1) + 8 * REG(2)); /* ldr x0, [x1, x2, lsl #3] */
    assert_int_equal(ARM(0xf8607820), REG(1));              /* ldr x0, [x1, x0, lsl #3] */
    assert_int_equal(ARM(0xfc408420), REG(1) - 8);          /* ldr d0, [x1], #8 */
    assert_int_equal(ARM(0xf81f8020), REG(1) - 8);          /* stur x0, [x1, #-8] */
    assert_int_equal(ARM(0x3dc00421), REG(1) + 16);         /* ldr q1, [x1, #16] */
    assert_int_equal(ARM(0xad410440), REG(2) + 32);         /* ldp q0, q1, [x2, #32] */
    assert_int_equal(ARM(0xa9bf7bfd), REG(31));             /* stp x29, x30, [sp, #-16]! */
    assert_int_equal(ARM(0x4c407c20), REG(1));              /* ld1 {v0.2d}, [x1] */
    assert_int_equal(ARM(0xa5e24020), REG(1)); /* ld1d {z0.d}, p0/z, [x1, x2, lsl #3] */
    assert_int_equal(ARM(0xf9400000), 0);      /* ldr x0, [x0] */
    assert_int_equal(ARM(0x8b020020), 0);      /* add x0, x1, x2 */
}

/* Takes a data source word through a record that wraps round the end of a ring. */
static void assert_source(uint64_t word, enum data_source source, enum data_distance distance)
{
    static struct {
        struct perf_event_mmap_page head;
        uint64_t words[8];
    } ring;
    struct perf_event_header header = {PERF_RECORD_SAMPLE, 0, 40};
    memcpy(&ring.words[6], &header, sizeof header);
    ring.words[7] = PC;
    ring.words[0] = 0x7f0012345678;
    ring.words[1] = 321;
    ring.words[2] = word;
    ring.head.data_offset = offsetof(__typeof__(ring), words);
    ring.head.data_size = sizeof ring.words;
    ring.head.data_tail = 48;
    ring.head.data_head = 88;
    struct ring_format format = {
        PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC, 0};
    struct perf_record record;
    assert_true(ring_peek(&ring.head, format, &record));
    assert_int_equal(record.addr, 0x7f0012345678);
    assert_int_equal(record.weight, 321);
    assert_int_equal(precise_decode(record.data_src).source, source);
    assert_int_equal(precise_decode(record.data_src).distance, distance);
}

#define HIT(level) (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))
#define NUMBER(level) PERF_MEM_S(LVLNUM, level)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)

static void precise_records(void **state)
{
    (void)state;
    assert_source(HIT(L1) | NUMBER(L1), SERVED_L1, DISTANCE_UNKNOWN);
    assert_source(HIT(LFB) | NUMBER(LFB), SERVED_OTHER_CACHE, DISTANCE_UNKNOWN);
    assert_source(HIT(L2), SERVED_L2, DISTANCE_UNKNOWN);
    assert_source(HIT(L3) | NUMBER(NA), SERVED_L3, DISTANCE_UNKNOWN);
    assert_source(HIT(LOC_RAM) | NUMBER(RAM), SERVED_MEMORY, DISTANCE_LOCAL);
    assert_source(HIT(REM_RAM1), SERVED_MEMORY, DISTANCE_REMOTE);
    assert_source(HIT(REM_CCE1), SERVED_OTHER_CACHE, DISTANCE_REMOTE);
    assert_source(PERF_MEM_S(LVL, HIT) | NUMBER(RAM) | REMOTE, SERVED_MEMORY, DISTANCE_REMOTE);
    assert_source(PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L3) | NUMBER(L3), SERVED_UNKNOWN,
                  DISTANCE_UNKNOWN);
    assert_source(PERF_MEM_S(LVL, NA) | NUMBER(NA), SERVED_UNKNOWN, DISTANCE_UNKNOWN);
}

static void spe_packets(void **state)
{
    (void)state;
    static const char packets[] =
        "\xb0\x00\x10\x40\0\0\0\0\x80" /* the instruction, in non-secure state */
        "\x49\x00\x52\x0e\x07"         /* a load; retired, and missed as far as another socket */
        "\x99\x05\x00\x98\x2c\x01"     /* issue latency, and total latency */
        "\x21\x98\x09\x00"             /* a counter with an extended index */
        "\xb2\x78\x56\x34\x12\0\x7f\0\x0b" /* the data, with a tag */
        "\x43\x0e\0\0\x01"                 /* the source, padding, and the end */
        "\xb0\x04\x10\x40\0\0\0\0\x80\x42\x04\xb2\x01\0\0\0\0\0\0\0\x01" /* not retired */
        "\xb0\x08\x10\x40\0\0\0\0\x80\x42\x06\xb2\x02\0\0\0\0\0\0\0"
        "\x71\1\2\3\4\5\6\7\7" /* a timestamp ends it */
        "\xb0\x0c\x10";        /* cut short */
    unsigned char ring[128];
    struct spe_trace trace = {ring, sizeof ring, 100, 100 + sizeof packets - 1};
    for (uint64_t at = trace.at; at < trace.end; at++)
        ring[at % sizeof ring] = (unsigned char)packets[at - trace.at];
    struct spe_load load;
    assert_true(spe_next_load(&load, &trace));
    assert_int_equal(load.pc, 0x401000);
    assert_int_equal(load.access.addr, 0x7f0012345678);
    assert_int_equal(load.access.latency, 300);
    assert_int_equal(load.access.said.source, SERVED_MEMORY);
    assert_int_equal(load.access.said.distance, DISTANCE_REMOTE);
    assert_true(spe_next_load(&load, &trace));
    assert_int_equal(load.pc, 0x401008);
    assert_int_equal(load.access.said.source, SERVED_L1);
    assert_false(spe_next_load(&load, &trace));
}

static void variables_on_lines(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"double *grid = malloc(n * sizeof *grid);", "grid"},
        {"  s->rows = (double **) xcalloc(n, 8);\r\n", "s->rows"},
        {"auto *p = static_cast<int *>(std::aligned_alloc(64, n));", "p"},
        {"if (posix_memalign((void **)&u, 64, n))", "u"},
        {"cells = new Cell[n];", "cells"},
        {"std::vector<std::pair<int, int>> edges(n);", "edges"},
        {"mesh.nodes.resize(n);", "mesh.nodes"},
        {"  ALLOCATE(state%u(nx, ny), STAT=error)", "state%u"},
        {"allocate(a(n), b(n))", ""},
        {"double *a = malloc(n), *b = malloc(n);", ""},
        {"std::vector<int> a(n), b(n);", ""},
        {"rows[i] = malloc(n);", ""},
        {"return malloc(n);", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(data_variable_on_line(cases[i][0]).text, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_match_a_model),
        cmocka_unit_test(ranges_are_found_to_the_byte),
        cmocka_unit_test(ranges_are_visited_across_the_address_space),
        cmocka_unit_test(x86_operands),
        cmocka_unit_test(aarch64_operands),
        cmocka_unit_test(precise_records),
        cmocka_unit_test(spe_packets),
        cmocka_unit_test(variables_on_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
