/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/sets.h"

#include <string.h>

#include "hpcrun/launcher/machine.h"
#include "hpcrun/launcher/translate.h"
#include "lib/base/alloc.h"

#define MAX_PARTS 2
#define MAX_CHOICES 4

/* Of each part, the first choice whose events all work is taken. */
static const struct event_set {
    const char *name, *description;
    const char *parts[MAX_PARTS][MAX_CHOICES];
} sets[] = {
    {"ipc",
     "a set, for instructions per cycle",
     {{"cycles instructions", "PAPI_TOT_CYC PAPI_TOT_INS"}}},
    {"cache",
     "a set, for the miss rates of the first and last levels of cache",
     {{"L1-dcache-loads L1-dcache-load-misses", "PAPI_L1_DCA PAPI_L1_DCM"},
      {"LLC-loads LLC-load-misses", "cache-references cache-misses", "PAPI_L3_TCA PAPI_L3_TCM"}}},
    {"branch",
     "a set, for the share of branches that are mispredicted",
     {{"branches branch-misses", "branch-loads branch-load-misses", "PAPI_BR_INS PAPI_BR_MSP"}}},
    {"flops",
     "a set, for floating-point operations a second",
     {{"PAPI_DP_OPS PAPI_SP_OPS", "PAPI_FP_OPS", "RETIRED_SSE_AVX_FLOPS:ANY", "PAPI_DP_OPS"}}},
};

const struct event_set *sets_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (strcasecmp(sets[i].name, name) == 0)
            return &sets[i];
    return NULL;
}

/* Where no counter opens, any choice will do: its refusal then names the real cause. Some CPUs have
 * one counter behind two presets, which must not be added up. */
static bool works(const char *choice)
{
    char *copy = alloc_text(choice), *rest = copy;
    struct event event, before = {0};
    struct error ignored;
    bool all = true;
    for (char *name; all && (name = strtok_r(rest, " ", &rest)); before = event)
        all = translate_event(&event, name, &ignored) == LOOKUP_FOUND &&
              !event_counts_the_same(&event, &before) &&
              (!machine_has_counters() || !translate_try(&event));
    free(copy);
    return all;
}

char *sets_choose(const struct event_set *set)
{
    const char *chosen[MAX_PARTS] = {"", ""};
    for (size_t part = 0; part < MAX_PARTS; part++)
        for (size_t i = 0; i < MAX_CHOICES && set->parts[part][i] && !*chosen[part]; i++)
            if (works(set->parts[part][i]))
                chosen[part] = set->parts[part][i];
    return alloc_format("%s%s%s", chosen[0], *chosen[0] && *chosen[1] ? " " : "", chosen[1]);
}

void sets_list(event_visitor *visit, void *state)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        visit(state, sets[i].name, sets[i].description);
}
