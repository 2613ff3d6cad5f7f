/* SPDX-License-Identifier: BSD-3-Clause */
/* Every compiler's table fits one form: target = constant + (table[index] << shift). */
#include "hpcstruct/jump_table.h"

enum {
    MAX_DEPTH = 6,           /* of definitions that feed one another */
    MAX_BOUND_DISTANCE = 24, /* instructions from the range check to the load */
    SPARE_STEPS = 1 << 16,   /* for a small function with a large table */
    STEPS_PER_INSN = 64,     /* keeps the search of a whole function linear */
};

struct value {
    enum {
        VALUE_UNKNOWN,
        VALUE_CONSTANT,
        VALUE_POINTER, /* read from a fixed address, such as a slot of the global offset table */
        VALUE_ENTRY
    } kind;
    uint64_t constant;
    uint64_t table_addr;
    uint32_t load; /* the instruction that reads the entry */
    uint8_t index, size, shift;
    bool sign_extends;
};

struct search {
    struct flow *flow;
    struct isa_effect *effects; /* decoded when first needed */
    uint32_t *visits;           /* 0 until decoded, then the last walk that came by */
    uint32_t *queue;
    uint32_t walk;
    size_t steps_left;
};

static const struct isa_effect *effect_at(struct search *search, uint32_t i)
{
    if (!search->visits[i]) {
        uint64_t addr = search->flow->insns.at[i].addr;
        search->effects[i] =
            part_effect(search->flow->map, function_part_at(search->flow->function, addr), addr);
        search->visits[i] = 1;
    }
    return &search->effects[i];
}

/* The nearest instruction that writes the register on a path to `use`, or NONE. */
static uint32_t find_definition(struct search *search, uint8_t reg, uint32_t use)
{
    const struct adjacency *before = &search->flow->predecessors;
    uint32_t count = 0;
    search->walk++;
    search->queue[count++] = use;
    for (uint32_t head = 0; head < count; head++) {
        uint32_t node = search->queue[head];
        for (uint32_t i = before->first.at[node]; i < before->first.at[node + 1]; i++) {
            uint32_t previous = before->nodes.at[i];
            if (!search->steps_left)
                return NONE;
            search->steps_left--;
            if (search->visits[previous] == search->walk)
                continue;
            if (effect_at(search, previous)->written >> reg & 1)
                return previous;
            search->visits[previous] = search->walk;
            search->queue[count++] = previous;
        }
    }
    return NONE;
}

static struct value evaluate(struct search *search, uint32_t insn, int depth);

static struct value register_value(struct search *search, uint8_t reg, uint32_t use, int depth)
{
    if (reg == ISA_NO_REG)
        return (struct value){.kind = VALUE_CONSTANT};
    uint32_t definition = depth < MAX_DEPTH ? find_definition(search, reg, use) : NONE;
    if (definition == NONE || effect_at(search, definition)->dest != reg)
        return (struct value){.kind = VALUE_UNKNOWN};
    return evaluate(search, definition, depth + 1);
}

static struct value evaluate_sum(struct search *search, uint32_t insn, int depth)
{
    const struct isa_effect *effect = effect_at(search, insn);
    struct value base = register_value(search, effect->base, insn, depth);
    if (base.kind == VALUE_UNKNOWN)
        return base;
    struct value index = register_value(search, effect->index, insn, depth);
    if (index.kind == VALUE_UNKNOWN ||
        (base.kind != VALUE_CONSTANT && index.kind != VALUE_CONSTANT))
        return (struct value){.kind = VALUE_UNKNOWN};
    index.shift += effect->shift;
    struct value sum = index.kind == VALUE_CONSTANT ? base : index;
    sum.constant = base.constant + (index.constant << effect->shift) + effect->constant;
    sum.sign_extends |= effect->sign_extends;
    return sum;
}

static struct value evaluate_load(struct search *search, uint32_t insn, int depth)
{
    const struct isa_effect *effect = effect_at(search, insn);
    struct value entry = {.load = insn, .size = effect->size, .sign_extends = effect->sign_extends};
    struct value table = register_value(search, effect->base, insn, depth);
    entry.index = effect->index;
    if (table.kind != VALUE_CONSTANT && !effect->shift) { /* unoptimised code scales by hand */
        table = register_value(search, effect->index, insn, depth);
        entry.index = effect->base;
    }
    entry.table_addr = table.constant + effect->constant;
    if (table.kind == VALUE_CONSTANT && entry.index != ISA_NO_REG && entry.size && entry.size <= 8)
        entry.kind = VALUE_ENTRY;
    else if (effect->base == ISA_NO_REG && effect->index == ISA_NO_REG)
        entry.kind = VALUE_POINTER;
    return entry;
}

static struct value evaluate(struct search *search, uint32_t insn, int depth)
{
    enum isa_op op = effect_at(search, insn)->op;
    if (op == ISA_OP_SET)
        return evaluate_sum(search, insn, depth);
    return op == ISA_OP_LOAD ? evaluate_load(search, insn, depth) : (struct value){0};
}

/* The number of entries that the range check or mask before the load allows, or 0. */
static uint64_t find_bound(struct search *search, const struct value *entry)
{
    const struct adjacency *before = &search->flow->predecessors;
    enum isa_op branch = ISA_OP_OTHER;
    uint8_t reg = entry->index; /* ISA_NO_REG once the index is traced to memory */
    uint32_t node = entry->load;
    for (int i = 0; i < MAX_BOUND_DISTANCE && !adjacency_is_empty(before, node); i++) {
        node = before->nodes.at[before->first.at[node + 1] - 1];
        const struct isa_effect *effect = effect_at(search, node);
        if (search->flow->insns.at[node].flow == ISA_BRANCH) {
            branch = effect->op;
        } else if (effect->op == ISA_OP_COMPARE) {
            if (effect->base == reg && branch != ISA_OP_OTHER)
                return effect->constant + (branch == ISA_OP_IF_ABOVE);
            branch = ISA_OP_OTHER;
        } else if (reg != ISA_NO_REG && (effect->written >> reg & 1)) {
            if (effect->op == ISA_OP_MASK)
                return effect->constant + 1;
            if (effect->op != ISA_OP_LOAD && (effect->op != ISA_OP_SET || effect->constant))
                return 0;
            reg = effect->op == ISA_OP_LOAD    ? ISA_NO_REG
                  : effect->base != ISA_NO_REG ? effect->base
                                               : effect->index;
        }
    }
    return 0;
}

static uint64_t read_target(struct cursor *table, const struct value *entry)
{
    uint64_t offset = cursor_uint(table, entry->size);
    uint64_t sign = entry->sign_extends ? UINT64_C(1) << (8 * entry->size - 1) : 0;
    return entry->constant + (((offset ^ sign) - sign) << (entry->shift & 63));
}

/* A table also ends where the next begins, or at the first entry that is no instruction of ours.
 * Entries of one or two bytes all look like instructions, so those need a bound. */
static bool link_table(struct search *search, uint32_t jump, const struct value *entry,
                       uint64_t room)
{
    struct flow *flow = search->flow;
    uint64_t count = find_bound(search, entry);
    if (!count && entry->size < 4)
        return false;
    if (!count)
        count = SPARE_STEPS + flow->insns.count;
    struct cursor table = elf_file_bytes_at(flow->map->file, entry->table_addr);
    size_t edge_count = flow->edges.list.count;
    search->walk++;
    for (uint64_t i = 0; i < count && i < room / entry->size && search->steps_left; i++) {
        uint64_t target_addr = read_target(&table, entry);
        uint32_t target = vec_find_addr(&flow->insns, target_addr);
        search->steps_left--;
        /* An impossible case points at the end of the code. */
        const struct part *ended = function_part_at(flow->function, target_addr - 1);
        if (target == NONE && ended && ended->span.end == target_addr)
            continue;
        if (target == NONE || table.failed)
            break;
        effect_at(search, target);
        if (search->visits[target] != search->walk && target != flow->entry)
            vec_push(&flow->edges.list, (struct edge){jump, target});
        search->visits[target] = search->walk;
    }
    return flow->edges.list.count > edge_count;
}

struct table_jump {
    uint64_t table_addr; /* UINT64_MAX if it reads none */
    uint32_t insn;
    struct value target;
};

static int compare_jumps(const void *a, const void *b)
{
    const struct table_jump *x = a, *y = b;
    int order = COMPARE(x->table_addr, y->table_addr);
    return order ? order : COMPARE(x->insn, y->insn);
}

/* The jump that has the table's edges, or NONE. The first `known` tables are sorted. */
static uint32_t jump_for_table(struct search *search, const struct table_jump *jump, uint64_t room,
                               size_t known)
{
    struct flow *flow = search->flow;
    uint32_t table = find_addr(flow->tables.at, known, sizeof *flow->tables.at, jump->table_addr);
    if (table != NONE)
        return flow->tables.at[table].jump;
    if (jump->target.kind != VALUE_ENTRY || !link_table(search, jump->insn, &jump->target, room))
        return NONE;
    vec_push(&flow->tables, (struct linked_table){jump->table_addr, jump->insn});
    return jump->insn;
}

/* Threaded code repeats one jump after every case. The copies lead to the first, which makes the
 * cases one loop instead of a nest as deep as they are many. */
static size_t link_jumps(struct search *search, const struct table_jump *jumps, size_t count,
                         uint32_t *unexplained)
{
    struct flow *flow = search->flow;
    size_t left = 0, known = flow->tables.count;
    for (size_t i = 0; i < count;) {
        size_t end = count_up_to(jumps, count, sizeof *jumps, jumps[i].table_addr);
        uint64_t room = end < count ? jumps[end].table_addr - jumps[i].table_addr : UINT64_MAX;
        for (uint32_t first = jump_for_table(search, &jumps[i], room, known); i < end; i++) {
            if (first != NONE && first != jumps[i].insn)
                vec_push(&flow->edges.list, (struct edge){jumps[i].insn, first});
            else if (first == NONE &&
                     jumps[i].target.kind != VALUE_POINTER) /* that is a tail call */
                unexplained[left++] = jumps[i].insn;
        }
    }
    vec_sort(&flow->tables, compare_leading_addrs);
    return left;
}

size_t jump_tables_link(struct flow *flow, uint32_t *jumps, size_t jump_count)
{
    struct search search = {
        .flow = flow,
        .effects = alloc_resize(NULL, flow->node_count, sizeof *search.effects),
        .visits = alloc_zeroed(flow->node_count, sizeof *search.visits),
        .queue = alloc_resize(NULL, flow->node_count, sizeof *search.queue),
        .walk = 1,
        .steps_left = SPARE_STEPS + (size_t)flow->node_count * STEPS_PER_INSN,
    };
    struct table_jump *sorted = alloc_zeroed(jump_count, sizeof *sorted);
    for (size_t i = 0; i < jump_count; i++) {
        struct value target = evaluate(&search, jumps[i], 0);
        sorted[i] = (struct table_jump){target.kind == VALUE_ENTRY ? target.table_addr : UINT64_MAX,
                                        jumps[i], target};
    }
    qsort(sorted, jump_count, sizeof *sorted, compare_jumps);
    search.steps_left += SPARE_STEPS;
    size_t left = link_jumps(&search, sorted, jump_count, jumps);
    free(sorted);
    free(search.effects);
    free(search.visits);
    free(search.queue);
    return left;
}
