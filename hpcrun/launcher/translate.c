/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/translate.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "hpcrun/launcher/generic.h"
#include "hpcrun/launcher/machine.h"
#include "hpcrun/sources/estimate.h"
#include "lib/base/alloc.h"
#include "lib/base/files.h"

#define HIGHEST_PRECISION 3
#define TRIAL_PERIOD 1000003
#define PMU_TYPE_SHIFT 32 /* where a generic event names its kind of core, since Linux 5.13 */

static const struct catalog *catalog;
static const char *catalog_failure;

static bool load_catalog(void)
{
    if (catalog || catalog_failure)
        return catalog;
    char *path = path_beside_self(RUNTIME_DIR_FROM_BIN "/" CATALOG_FILE);
    void *object = dlopen(path, RTLD_NOW);
    catalog = object ? dlsym(object, CATALOG_SYMBOL) : NULL;
    if (!catalog)
        catalog_failure = access(path, F_OK) == 0
                              ? alloc_format("PAPI and libpfm4 did not load (%s)", dlerror())
                              : "this hpcrun was built without PAPI and libpfm4";
    free(path);
    return catalog;
}

const char *translate_shortcoming(void)
{
    return catalog_failure;
}

void translate_finish(void)
{
    if (catalog)
        catalog->close();
}

void translate_list(event_visitor *visit, void *state)
{
    generic_list(visit, state);
    if (load_catalog())
        catalog->list(visit, state);
}

bool translate_is_hardware(const struct term *term)
{
    return term->type != PERF_TYPE_SOFTWARE && term->type != PERF_TYPE_TRACEPOINT;
}

int translate_try(const struct event *event)
{
    /* CPU time works without perf, at the rate of the kernel's tick. */
    for (uint32_t i = 0; event->unit != UNIT_SECONDS && i < event->term_count; i++) {
        struct perf_event_attr attr = event_attr(event, &event->terms[i],
                                                 event->period
                                                     ?: event->rate_hz ? 0
                                                                       : TRIAL_PERIOD);
        int fd = event_open(&attr);
        if (fd < 0)
            return -fd;
        close(fd);
    }
    return 0;
}

struct modifiers {
    enum modes modes;
    unsigned precision;
    bool most_precise;
};

/* Cuts such endings as ":u", ":kpp" and ":P" off the name. */
static struct modifiers cut_modifiers(char *name)
{
    struct modifiers found = {0};
    for (char *colon; (colon = strrchr(name, ':')) && colon > name && colon[-1] != ':' &&
                      colon[1] && !colon[1 + strspn(colon + 1, "ukpP")];) {
        for (const char *at = colon + 1; *at; at++) {
            found.modes |= *at == 'u' ? MODE_USER : *at == 'k' ? MODE_KERNEL : 0;
            found.precision += *at == 'p';
            found.most_precise |= *at == 'P';
        }
        *colon = '\0';
    }
    return found;
}

/* Opened plainly on a hybrid CPU, an event counts on the first kind of core alone. */
static bool add_on_every_core(struct event *out, struct term term, bool suits_every_core)
{
    const struct core_kinds *kinds = translate_is_hardware(&term) ? machine_core_kinds() : NULL;
    if (!kinds || kinds->count < 2 || !suits_every_core)
        return event_add_term(out, term);
    for (uint32_t i = 0; i < kinds->count; i++) {
        struct term own = term;
        own.continues = i > 0;
        if (term.type == PERF_TYPE_RAW)
            own.type = kinds->types[i];
        else
            own.config |= (uint64_t)kinds->types[i] << PMU_TYPE_SHIFT;
        if (!event_add_term(out, own))
            return false;
    }
    return true;
}

static bool misses_cores(const struct event *event)
{
    for (uint32_t i = 0; i < event->term_count; i++) {
        struct term_run run = estimate_run_of(event, i);
        if (translate_is_hardware(&event->terms[i]) &&
            run.end - run.first < machine_core_kinds()->count)
            return true;
    }
    return false;
}

/* Only user mode may signal, so the kernel's part of a count is a counter of its own. */
static int spread_terms(struct event *out, const struct translation *from, enum modes modes,
                        struct error *err)
{
    *out = from->event;
    memset(out->terms, 0, sizeof out->terms);
    out->term_count = 0;
    for (enum modes mode = MODE_USER; mode <= MODE_KERNEL; mode++)
        for (uint32_t i = 0; modes & mode && i < from->event.term_count; i++) {
            struct term term = from->event.terms[i];
            term.in_kernel = mode == MODE_KERNEL;
            if (!add_on_every_core(out, term, from->suits_every_core))
                return error_set(err, "it needs more than %d counters", MAX_TERMS);
        }
    out->misses_cores = misses_cores(out);
    return 0;
}

static void set_precision(struct event *event, struct modifiers modifiers)
{
    static const char *const variable[] = {"HPCRUN_PRECISE_IP", NULL};
    int32_t usual = translate_is_hardware(&event->terms[0]) ? environment_number(variable) : 0;
    unsigned level = modifiers.precision ?: event->precise_ip ?: usual > 0 ? (unsigned)usual : 0;
    event->precise_ip =
        level > HIGHEST_PRECISION || modifiers.most_precise ? HIGHEST_PRECISION : (uint8_t)level;
    while (modifiers.most_precise && event->precise_ip && translate_try(event))
        event->precise_ip--;
}

static enum lookup look_up(struct translation *out, const char *name, struct error *err)
{
    if (generic_translate(out, name))
        return LOOKUP_FOUND;
    return load_catalog() ? catalog->translate(out, name, err) : LOOKUP_UNKNOWN;
}

enum lookup translate_event(struct event *out, const char *typed, struct error *err)
{
    static const char *const endings[] = {"", ":u", ":k", ":uk"};
    char name[sizeof out->name - sizeof ":uk"];
    if (strlen(typed) >= sizeof name)
        return error_set(err, "its name is longer than %zu characters", sizeof name - 1);
    memcpy(name, typed, strlen(typed) + 1);
    struct modifiers modifiers = cut_modifiers(name);
    struct translation found;
    enum lookup result = look_up(&found, name, err);
    if (result != LOOKUP_FOUND)
        return result;
    if (found.event.source != SOURCE_COUNTER && modifiers.modes)
        return error_set(err, "a clock covers both user and kernel mode; leave out :u and :k");
    if (spread_terms(out, &found, modifiers.modes ?: found.modes ?: MODE_USER, err) < 0)
        return LOOKUP_REFUSED;
    stpcpy(stpcpy(out->name, name), endings[modifiers.modes]);
    for (char *at = out->name; out->unit == UNIT_SECONDS && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    set_precision(out, modifiers);
    return LOOKUP_FOUND;
}
