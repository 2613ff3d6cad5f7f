/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/catalog/native.h"

#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>

/* Leaves out libpfm4's copy of the kernel's header, which is included already. */
#define __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier) */
#include <perfmon/pfmlib_perf_event.h>

#define NAME_SIZE 512

struct encoding {
    int status, index;
    struct perf_event_attr attr;
    char room_for_a_newer_attr[256];
};

static struct encoding encode(const char *name)
{
    struct encoding out = {0};
    pfm_perf_encode_arg_t request = {.attr = &out.attr, .size = sizeof request};
    out.status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request);
    out.index = request.idx;
    return out;
}

static bool find_core_pmu(pfm_pmu_info_t *out, pfm_pmu_t pmu)
{
    *out = (pfm_pmu_info_t){.size = sizeof *out};
    return pfm_get_pmu_info(pmu, out) == PFM_SUCCESS && out->is_present &&
           out->type == PFM_PMU_TYPE_CORE;
}

static bool find_event(pfm_event_info_t *out, int index)
{
    *out = (pfm_event_info_t){.size = sizeof *out};
    return pfm_get_event_info(index, PFM_OS_NONE, out) == PFM_SUCCESS;
}

static bool is_uncore(int index)
{
    pfm_event_info_t event;
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    return find_event(&event, index) && pfm_get_pmu_info(event.pmu, &pmu) == PFM_SUCCESS &&
           pmu.type == PFM_PMU_TYPE_UNCORE;
}

/* Does nothing if the terms from `first` have one for that kind of core. */
static bool add_term(struct event *event, uint32_t first, const struct perf_event_attr *attr,
                     float weight)
{
    for (uint32_t i = first; i < event->term_count; i++)
        if (event->terms[i].type == attr->type)
            return true;
    return event_add_term(event, (struct term){.type = attr->type,
                                               .config = attr->config,
                                               .config1 = attr->config1,
                                               .config2 = attr->config2,
                                               .weight = weight,
                                               .continues = event->term_count > first});
}

static bool add_other_cores(struct event *event, uint32_t first, const char *name, float weight)
{
    pfm_pmu_info_t pmu;
    for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        if (!find_core_pmu(&pmu, id))
            continue;
        char full[NAME_SIZE];
        snprintf(full, sizeof full, "%s::%s", pmu.name, name);
        struct encoding other = encode(full);
        if (other.status == PFM_SUCCESS && !add_term(event, first, &other.attr, weight))
            return false;
    }
    return true;
}

enum lookup native_add_terms(struct translation *out, const char *name, float weight,
                             struct error *err)
{
    struct encoding found = pfm_initialize() == PFM_SUCCESS
                                ? encode(name)
                                : (struct encoding){.status = PFM_ERR_NOTFOUND};
    if (found.status == PFM_ERR_NOTFOUND || found.status == PFM_ERR_ATTR ||
        found.status == PFM_ERR_UMASK || found.status == PFM_ERR_INVAL)
        return LOOKUP_UNKNOWN;
    if (found.status != PFM_SUCCESS)
        return error_set(err, "libpfm4 refuses it (%s)", pfm_strerror(found.status));
    if (is_uncore(found.index))
        return error_set(err, "it counts for a whole socket, so no thread can sample it");

    struct event *event = &out->event;
    uint32_t first = event->term_count;
    event->source = SOURCE_COUNTER;
    event->unit = UNIT_EVENTS;
    event->precise_ip = found.attr.precise_ip;
    if (!found.attr.exclude_kernel)
        out->modes = MODE_KERNEL | (found.attr.exclude_user ? 0 : MODE_USER);
    out->suits_every_core = found.attr.type < PERF_TYPE_RAW;
    if (!add_term(event, first, &found.attr, weight) ||
        (!out->suits_every_core && !add_other_cores(event, first, name, weight)))
        return error_set(err, "it needs more than %d counters", MAX_TERMS);
    return LOOKUP_FOUND;
}

static void list_event(const pfm_event_info_t *event, event_visitor *visit, void *state)
{
    if (encode(event->name).status == PFM_SUCCESS)
        visit(state, event->name, event->desc ?: "");
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s:%s", event->name, mask.name);
        visit(state, name, mask.desc ?: "");
    }
}

void native_list(event_visitor *visit, void *state)
{
    pfm_pmu_info_t pmu;
    pfm_event_info_t event;
    if (pfm_initialize() != PFM_SUCCESS)
        return;
    for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++)
        for (int i = find_core_pmu(&pmu, id) ? pmu.first_event : -1; i >= 0;
             i = pfm_get_event_next(i))
            if (find_event(&event, i))
                list_event(&event, visit, state);
}
