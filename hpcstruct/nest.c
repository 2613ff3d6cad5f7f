/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/nest.h"

#include "hpcstruct/shared_loops.h"

static uint32_t add_scope(struct nest *nest, struct scope scope)
{
    vec_push(&nest->out->scopes, scope);
    return nest->out->scopes.count - 1;
}

static struct scope frame_scope(const struct frame *frame, enum scope_kind kind, uint32_t parent)
{
    return (struct scope){.parent = parent,
                          .kind = kind,
                          .name = frame->definition.name,
                          .link_name = frame->definition.link_name,
                          .file = frame->definition.file,
                          .line = frame->definition.line,
                          .call_file = frame->call_file,
                          .call_line = frame->call_line};
}

/* Code that was moved into the loop from a frame around it counts as the loop's own. */
static uint32_t scope_of(struct nest *nest, uint32_t loop, uint32_t frame)
{
    uint32_t loop_frame = loop == NONE ? 0 : nest->places.list.at[loop].frame;
    if (origins_common_frame(&nest->origins, frame, loop_frame) == frame)
        return loop == NONE ? nest->function_scope : nest->loop_scopes.at[loop];
    struct nest_call key = {loop, frame};
    uint32_t known = intern_find(&nest->calls, &key);
    if (known != INTERN_ABSENT)
        return nest->call_scopes.at[known];

    const struct frame *call = &nest->origins.frames.at[frame];
    uint32_t parent = scope_of(nest, loop, call->parent);
    uint32_t scope = add_scope(nest, frame_scope(call, SCOPE_INLINE, parent));
    intern(&nest->calls, key);
    vec_push(&nest->call_scopes, scope);
    return scope;
}

static void add_loops(struct nest *nest)
{
    nest->loop_scopes.count = 0;
    for (size_t i = 0; i < nest->places.list.count; i++) {
        const struct loop_place *place = &nest->places.list.at[i];
        struct scope loop = {.entry_addr = nest->flow.insns.at[place->header].addr,
                             .parent = scope_of(nest, place->parent, place->frame),
                             .kind = SCOPE_LOOP,
                             .file = place->file,
                             .line = place->line};
        if (!loop.file)
            loop.file = nest->out->scopes.at[loop.parent].file;
        vec_push(&nest->loop_scopes, add_scope(nest, loop));
    }
}

static void add_statement(struct structure *out, struct statement next)
{
    if (!next.line)
        next.file = out->scopes.at[next.scope].file;
    if (!out->statements.count) {
        vec_push(&out->statements, next);
        return;
    }
    struct statement *last = &out->statements.at[out->statements.count - 1];
    if (last->end_addr == next.start_addr && last->scope == next.scope && last->file == next.file &&
        last->line == next.line)
        last->end_addr = next.end_addr;
    else
        vec_push(&out->statements, next);
}

static void add_statements(struct nest *nest)
{
    uint32_t loop = NONE, frame = 0, scope = nest->function_scope;
    for (size_t i = 0; i < nest->flow.insns.count; i++) {
        const struct isa_insn *insn = &nest->flow.insns.at[i];
        const struct origin *origin = &nest->origins.of_insn.at[i];
        if (loop != nest->places.of_node.at[i] || frame != origin->frame) {
            loop = nest->places.of_node.at[i];
            frame = origin->frame;
            scope = scope_of(nest, loop, frame);
        }
        add_statement(nest->out, (struct statement){insn->addr, insn->addr + insn->size, scope,
                                                    origin->file, origin->line});
    }
}

void nest_function(struct nest *nest, struct structure *out, const struct function *function,
                   const struct noreturn *noreturn, struct unit *unit)
{
    struct flow *flow = &nest->flow;
    flow_build(flow, noreturn, function);
    loops_find(&nest->loops, &flow->edges, flow->node_count, flow->entry);
    origins_find(&nest->origins, flow, unit, &out->strings);
    loop_places_find(&nest->places, flow, &nest->loops, &nest->origins);
    if (unit && function->hot->symbol && strstr(function->hot->symbol, "._omp_fn."))
        shared_loops_mend(&nest->places, flow, &nest->origins);

    nest->out = out;
    nest->calls.count = nest->call_scopes.count = 0;
    index_free(&nest->calls.index);
    struct scope scope = frame_scope(&nest->origins.frames.at[0], SCOPE_FUNCTION, SCOPE_NONE);
    scope.entry_addr = function->entry_addr;
    nest->function_scope = add_scope(nest, scope);
    add_loops(nest);
    add_statements(nest);
}

void nest_free(struct nest *nest)
{
    flow_free(&nest->flow);
    loops_free(&nest->loops);
    origins_free(&nest->origins);
    loop_places_free(&nest->places);
    vec_free(&nest->loop_scopes);
    intern_free(&nest->calls);
    vec_free(&nest->call_scopes);
}
