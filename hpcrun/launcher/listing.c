/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/listing.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "hpcrun/launcher/events.h"
#include "hpcrun/launcher/machine.h"
#include "hpcrun/launcher/sets.h"
#include "hpcrun/launcher/translate.h"
#include "lib/base/alloc.h"
#include "lib/base/text.h"

enum {
    NAME_WIDTH = 24,
    MAX_NEAREST = 3,
};

struct listing {
    FILE *out;
    char *pattern;
    size_t printed;
};

static bool matches(const struct listing *listing, const char *name, const char *description)
{
    return fnmatch(listing->pattern, name, FNM_CASEFOLD) == 0 ||
           fnmatch(listing->pattern, description, FNM_CASEFOLD) == 0;
}

static void print_line(void *state, const char *name, const char *description)
{
    struct listing *listing = state;
    if (!matches(listing, name, description))
        return;
    fprintf(listing->out, "%-*s %s\n", NAME_WIDTH, name, description);
    listing->printed++;
}

static void print_event(void *state, const char *name, const char *description)
{
    struct event event;
    struct error ignored;
    if (matches(state, name, description) &&
        translate_event(&event, name, &ignored) == LOOKUP_FOUND && !translate_try(&event))
        print_line(state, name, description);
}

static void print_set(void *state, const char *name, const char *description)
{
    struct listing *listing = state;
    if (!matches(listing, name, description) || !machine_has_counters())
        return;
    char *members = sets_choose(sets_find(name));
    if (*members) {
        fprintf(listing->out, "%-*s %s: %s\n", NAME_WIDTH, name, description, members);
        listing->printed++;
    }
    free(members);
}

void listing_print_available(FILE *out, const char *pattern)
{
    struct listing listing = {out, alloc_format("*%s*", pattern ?: ""), 0};
    sets_list(print_set, &listing);
    translate_list(print_event, &listing);
    events_list_hooked(print_line, &listing);
    free(listing.pattern);
    fflush(out);
    if (!listing.printed)
        say("no event that works here matches '%s'", pattern ?: "");
    if (!machine_has_counters())
        say("no hardware counters: %s", machine_why_no_counters());
    else if (translate_shortcoming())
        say("no presets or native events: %s", translate_shortcoming());
}

void listing_print_codes(FILE *out, const struct settings *settings)
{
    for (const struct event *event = settings->events;
         event < settings->events + settings->event_count; event++)
        for (const struct term *term = event->terms; term < event->terms + event->term_count;
             term++) {
            fprintf(out, "%-*s %+g type=%" PRIu32 " config=%#" PRIx64, NAME_WIDTH, event->name,
                    term->weight, term->type, term->config);
            if (term->config1 || term->config2)
                fprintf(out, " config1=%#" PRIx64 " config2=%#" PRIx64, term->config1,
                        term->config2);
            if (event->precise_ip)
                fprintf(out, " precise=%d", event->precise_ip);
            fprintf(out, " %s=%" PRIu64 "%s%s\n", event->period ? "period" : "rate",
                    event->period ? term_period(term, event->period) : event->rate_hz,
                    term->in_kernel ? " kernel" : "", event->misses_cores ? " some-cores" : "");
        }
}

struct nearest {
    const char *typed;
    size_t distance, count;
    char *names[MAX_NEAREST];
};

static void forget_names(struct nearest *nearest)
{
    while (nearest->count)
        free(nearest->names[--nearest->count]);
}

static void consider(void *state, const char *name, const char *description)
{
    (void)description;
    struct nearest *nearest = state;
    size_t length = strlen(nearest->typed);
    bool is_start = length >= 4 && strncasecmp(name, nearest->typed, length) == 0;
    size_t distance = text_edit_distance(nearest->typed, name);
    if (is_start && distance > 2)
        distance = 2;
    if (distance < nearest->distance) {
        forget_names(nearest);
        nearest->distance = distance;
    }
    if (distance == nearest->distance && nearest->count < MAX_NEAREST)
        nearest->names[nearest->count++] = alloc_text(name);
}

char *listing_nearest(const char *typed)
{
    struct nearest nearest = {typed, .distance = 1 + strlen(typed) / 4};
    sets_list(consider, &nearest);
    translate_list(consider, &nearest);
    events_list_hooked(consider, &nearest);
    char *text = alloc_text("");
    for (size_t i = 0; i < nearest.count; i++) {
        const char *joint = !i ? "" : i + 1 < nearest.count ? ", " : " or ";
        char *longer = alloc_format("%s%s%s", text, joint, nearest.names[i]);
        free(text);
        text = longer;
    }
    forget_names(&nearest);
    return text;
}
