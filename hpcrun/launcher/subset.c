/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/subset.h"

#include <string.h>
#include <unistd.h>

#include "hpcrun/runtime/sys.h"
#include "lib/base/alloc.h"
#include "lib/base/hash.h"
#include "lib/base/number_list.h"

#define DEPTH_KNOB "MAX_UNWIND_DEPTH="
#define LEAST_ALLOCATION_SHARE 1e-12

static int parse_fraction(double *out, const char *option, const char *text, struct error *err)
{
    char *end;
    *out = strtod(text, &end);
    if (end != text && *end == '/')
        *out /= strtod(end + 1, &end);
    if (end == text || *end || !(*out >= 0 && *out <= 1))
        return error_set(err, "%s takes a fraction such as 0.25 or 1/4, not '%s'", option, text);
    return 0;
}

int subset_draw_process(bool *is_left_out, const char *fraction, struct error *err)
{
    double share;
    if (!fraction)
        return 0;
    if (parse_fraction(&share, "--process-fraction", fraction, err) < 0)
        return -1;
    uint64_t bits = hash_mix(hash_mix(sys_clock_ns(CLOCK_REALTIME), 0), (uint64_t)getpid());
    *is_left_out |= (double)(bits >> 11) >= share * 0x1p53;
    return 0;
}

int subset_match_local_rank(bool *is_left_out, const char *list, struct error *err)
{
    if (!list)
        return 0;
    int32_t rank = environment_local_rank();
    int holds = number_list_holds(list, rank);
    if (holds < 0)
        return error_set(err, "--only-local-ranks takes " NUMBER_LIST_EXAMPLES ", not '%s'", list);
    *is_left_out |= rank >= 0 && !holds;
    return 0;
}

int subset_ignore_threads(struct settings *settings, const char *list, struct error *err)
{
    if (!list)
        return 0;
    bool is_valid = number_list_holds(list, 0) >= 0;
    for (const char *at = list; is_valid && *(at += strcspn(at, "0123456789"));) {
        char *end;
        is_valid = strtol(at, &end, 10) < MAX_IGNORED_THREADS;
        at = end;
    }
    if (!is_valid)
        return error_set(err,
                         "HPCRUN_IGNORE_THREAD takes " NUMBER_LIST_EXAMPLES ", below %d; not '%s'",
                         MAX_IGNORED_THREADS, list);
    for (int number = 0; number < MAX_IGNORED_THREADS; number++)
        settings->ignored_threads[number / 8] |= number_list_holds(list, number) << number % 8;
    return 0;
}

int subset_thin_allocations(struct memory_settings *memory, const char *fraction, struct error *err)
{
    double share;
    if (!fraction)
        return 0;
    if (parse_fraction(&share, "--memleak-prob", fraction, err) < 0)
        return -1;
    uint64_t calls =
        (uint64_t)(1 / (share > LEAST_ALLOCATION_SHARE ? share : LEAST_ALLOCATION_SHARE) + 0.5);
    if (memory->tracking == TRACK_ALL && calls > 1) {
        memory->tracking = TRACK_BY_CALLS;
        memory->interval = calls;
    }
    return 0;
}

static int apply_knob(struct settings *settings, const char *knob, struct error *err)
{
    if (strncmp(knob, DEPTH_KNOB, strlen(DEPTH_KNOB)) != 0)
        return error_set(
            err, "the control knob '%s' is not supported; the only one is " DEPTH_KNOB "N", knob);
    char *end;
    long depth = strtol(knob + strlen(DEPTH_KNOB), &end, 10);
    if (*end || depth < 1)
        return error_set(err, "'%s' needs a whole number of frames, at least 1", knob);
    settings->max_depth = depth < UINT16_MAX ? (uint16_t)depth : UINT16_MAX;
    return 0;
}

int subset_apply_knobs(struct settings *settings, const char *knobs, struct error *err)
{
    char *copy = alloc_text(knobs), *rest = copy;
    int rc = 0;
    for (const char *knob; rc == 0 && (knob = strtok_r(rest, " ", &rest));)
        rc = apply_knob(settings, knob, err);
    free(copy);
    return rc;
}
