/* SPDX-License-Identifier: BSD-3-Clause */
#include "bench/database/program.h"

#include "lib/base/intern.h"
#include "lib/database/hpctrace.h"

/* A function calls those of the next layer, and those of the last call each other. */
#define LAYERS 16
#define LAYER_WIDTH 256
/* A body has up to this many parts, each with an equal share of its source lines. */
#define SLOTS 7
#define FUNCTION_LINES (SLOTS * SLOTS * SLOTS)

static const char *const verbs[] = {"apply", "assemble", "compute", "exchange", "gather", "limit",
                                    "pack",  "project",  "reduce",  "refine",   "scale",  "smooth",
                                    "solve", "sort",     "update",  "weigh"};
static const char *const nouns[] = {"block",    "boundary", "cells",  "density",  "edges", "faces",
                                    "flux",     "forces",   "ghosts", "gradient", "halo",  "matrix",
                                    "pressure", "residual", "rows",   "stencil"};
static const char *const areas[LAYERS] = {
    "driver", "stepper", "physics", "hydro",  "transport", "amr",    "mesh",  "fem",
    "newton", "krylov",  "precond", "coarse", "sparse",    "tensor", "dense", "kernel"};
static const char *const modules[] = {"/opt/flow/bin/flow", "/opt/flow/lib/libmesh.so.3",
                                      "/opt/flow/lib/libsolver.so.2",
                                      "/opt/flow/lib/libalgebra.so.1"};

struct builder {
    struct program *program;
    struct draft *draft;
    INTERNED(struct db_scope) scopes; /* in which a function's `function` is DATABASE_NONE */
    uint32_t functions[2][LAYERS * LAYER_WIDTH]; /* called and inlined: their scopes, plus one */
    uint32_t open;                               /* the context that is being filled */
};

/* A stretch of a function's source. */
struct body {
    uint32_t function, layer, line, line_count;
};

static void enter(struct builder *builder, uint32_t scope, uint32_t call_file, uint32_t call_line)
{
    vec_push(&builder->draft->contexts,
             (struct db_context){builder->open, 0, scope, call_file, call_line});
    builder->open = (uint32_t)builder->draft->contexts.count - 1;
}

static void leave(struct builder *builder)
{
    struct db_context *context = &builder->draft->contexts.at[builder->open];
    context->end = (uint32_t)builder->draft->contexts.count;
    builder->open = context->parent;
}

static uint32_t named_scope(struct builder *builder, const char *name, const char *module,
                            const char *file, uint32_t line)
{
    struct db_scope scope = {.line = line, .function = DATABASE_NONE};
    scope.name = draft_text(builder->draft, name);
    scope.module = draft_text(builder->draft, module);
    scope.file = draft_text(builder->draft, file);
    scope.entry_addr = scope.module ? 0x1000 + 16 * (uint64_t)scope.name : 0;
    return intern(&builder->scopes, scope);
}

static uint32_t function_scope(struct builder *builder, uint32_t number, bool inlined)
{
    uint32_t *known = &builder->functions[inlined][number], layer = number / LAYER_WIDTH;
    if (*known)
        return *known - 1;
    const char *verb = verbs[number % 16], *noun = nouns[number / 16 % 16], *area = areas[layer];
    struct draft *draft = builder->draft;
    struct db_scope scope = {.kind = inlined ? CONTEXT_INLINE : CONTEXT_FUNCTION,
                             .line = 20 + number % 16 * (FUNCTION_LINES + 5),
                             .function = DATABASE_NONE};
    scope.name = inlined      ? draft_format(draft, "%s::View<double, 3>::%s_%s", area, verb, noun)
                 : number % 3 ? draft_format(draft, "%s::%s_%s", area, verb, noun)
                              : draft_format(draft, "%s_%s_%s", area, verb, noun);
    scope.module = draft_text(draft, modules[layer * COUNT_OF(modules) / LAYERS]);
    scope.file = draft_format(draft, "/opt/flow/src/%s/%s.%s", area, noun, inlined ? "h" : "cc");
    scope.entry_addr = inlined ? 0 : 0x100000 + 0x1000 * (uint64_t)number;
    *known = intern(&builder->scopes, scope) + 1;
    return *known - 1;
}

static uint32_t inner_scope(struct builder *builder, uint32_t function, enum context_kind kind,
                            uint32_t line)
{
    const struct db_scope *outer = &builder->scopes.at[function];
    return intern(&builder->scopes,
                  (struct db_scope){kind == CONTEXT_LOOP ? outer->entry_addr + line % 0x1000 : 0,
                                    kind, 0, outer->module, outer->file, line, function});
}

static uint32_t add_line(struct builder *builder, uint32_t function, uint32_t line)
{
    enter(builder, inner_scope(builder, function, CONTEXT_LINE, line), 0, 0);
    uint32_t context = builder->open;
    vec_push(&builder->program->lines, context);
    leave(builder);
    return context;
}

static void fill(struct builder *builder, struct body body, size_t budget);

static struct body body_of(const struct builder *builder, uint32_t function, uint32_t layer)
{
    return (struct body){function, layer, builder->scopes.at[function].line, FUNCTION_LINES};
}

/* A loop or a call at the start of `part`, with `budget` contexts in all. */
static void add_nest(struct builder *builder, struct body part, size_t budget)
{
    uint64_t state = hash_mix(builder->scopes.at[part.function].name, part.line);
    double choice = next_random(&state);
    if (choice < 0.4 && part.line_count >= SLOTS) {
        enter(builder, inner_scope(builder, part.function, CONTEXT_LOOP, part.line), 0, 0);
        fill(builder, part, budget - 1);
    } else {
        uint32_t layer = part.layer + (part.layer + 1 < LAYERS);
        uint32_t number = layer * LAYER_WIDTH + (uint32_t)(next_random(&state) * LAYER_WIDTH);
        bool same_module =
            layer * COUNT_OF(modules) / LAYERS == part.layer * COUNT_OF(modules) / LAYERS;
        uint32_t callee = function_scope(builder, number, choice > 0.85 && same_module);
        enter(builder, callee, builder->scopes.at[part.function].file, part.line);
        fill(builder, body_of(builder, callee, layer), budget - 1);
    }
    leave(builder);
}

/* Up to three lines, and then up to three nests, of which the first is much the largest. */
static void fill(struct builder *builder, struct body body, size_t budget)
{
    uint64_t state = hash_mix(builder->scopes.at[body.function].name + 1, body.line);
    size_t lines = 1 + (size_t)(next_random(&state) * 3);
    struct body part = body;
    part.line_count /= SLOTS;
    for (size_t slot = 0; budget; slot++) {
        part.line += part.line_count;
        size_t share = slot < lines ? 1 : slot == lines + 2 || budget < 6 ? budget : budget * 2 / 3;
        if (share == 1)
            add_line(builder, body.function, part.line);
        else
            add_nest(builder, part, share);
        budget -= share;
    }
}

static void add_phases(struct builder *builder, uint32_t main_file, size_t budget)
{
    static const char *const names[PHASE_COUNT] = {"advect", "solve_pressure", "update_particles",
                                                   "write_checkpoint"};
    for (uint32_t i = 0; i < PHASE_COUNT; i++) {
        struct phase *phase = &builder->program->phases[i];
        uint32_t scope = named_scope(builder, names[i], modules[0], "/opt/flow/src/phases.cc",
                                     10 + i * (FUNCTION_LINES + 5));
        size_t share = i + 1 < PHASE_COUNT ? budget * 2 / 5 : budget;
        *phase = (struct phase){builder->scopes.at[scope].name, builder->program->lines.count, 0};
        enter(builder, scope, main_file, 42 + i);
        fill(builder, body_of(builder, scope, 0), share - 1);
        leave(builder);
        phase->line_count = builder->program->lines.count - phase->first_line;
        budget -= share;
    }
}

void program_build(struct program *out, struct draft *draft, size_t context_count, bool with_idle)
{
    *out = (struct program){0};
    struct builder *builder = alloc_zeroed(1, sizeof *builder);
    builder->program = out, builder->draft = draft, builder->open = DATABASE_NONE;
    if (with_idle) {
        uint32_t idle = named_scope(builder, HPCTRACE_NO_ACTIVITY, "", "", 0);
        enter(builder, idle, 0, 0);
        out->idle_line = add_line(builder, idle, 0);
        out->lines.count = 0;
        leave(builder);
    }
    uint32_t main = named_scope(builder, "main", modules[0], "/opt/flow/src/main.cc", 30);
    uint32_t main_file = builder->scopes.at[main].file;
    uint32_t reduction = named_scope(builder, "MPI_Allreduce", "/usr/lib/libmpi.so.40", "", 0);
    enter(builder, named_scope(builder, "<program root>", "", "", 0), 0, 0);
    enter(builder, main, 0, 0);
    enter(builder, inner_scope(builder, main, CONTEXT_LOOP, 40), 0, 0);
    add_phases(builder, main_file, context_count - draft->contexts.count - 2);
    enter(builder, reduction, main_file, 50);
    out->reduction_line = add_line(builder, reduction, 0);
    while (builder->open != DATABASE_NONE)
        leave(builder);

    for (uint32_t i = 0; i < builder->scopes.count; i++) {
        struct db_scope scope = builder->scopes.at[i];
        if (scope.function == DATABASE_NONE)
            scope.function = i;
        vec_push(&draft->scopes, scope);
    }
    intern_free(&builder->scopes);
    free(builder);
}
