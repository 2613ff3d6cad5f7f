/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/settings.h"

#include <stdlib.h>
#include <string.h>

#include "hpcrun/runtime/sys.h"
#include "hpcrun/sources/ring.h"
#include "lib/base/launchers.h"

static const char digits[] = "0123456789abcdef";

void settings_encode(char text[SETTINGS_TEXT_SIZE], const struct settings *settings)
{
    const unsigned char *bytes = (const unsigned char *)settings;
    size_t size = sizeof *settings;
    while (size && !bytes[size - 1])
        size--;
    for (size_t i = 0; i < size; i++) {
        *text++ = digits[bytes[i] >> 4];
        *text++ = digits[bytes[i] & 15];
    }
    *text = '\0';
}

bool settings_decode(struct settings *out, const char *text)
{
    size_t length = strspn(text, digits);
    if (text[length] || length >= SETTINGS_TEXT_SIZE)
        return false;
    memset(out, 0, sizeof *out);
    unsigned char *bytes = (unsigned char *)out;
    for (size_t i = 0; i < length; i++)
        bytes[i / 2] = (unsigned char)(bytes[i / 2] << 4 | (strchr(digits, text[i]) - digits));
    return out->size == sizeof *out && out->event_count <= MAX_EVENTS;
}

const char *environment_first(const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return value;
    }
    return NULL;
}

int32_t environment_number(const char *const *names)
{
    const char *text = environment_first(names);
    int32_t value = 0;
    /* By hand, as the runtime calls this before the C library has set up its locale tables. */
    for (const char *at = text; at && *at; at++) {
        if (*at < '0' || *at > '9' || value >= MEASUREMENT_MAX_RANKS / 10)
            return -1;
        value = 10 * value + (*at - '0');
    }
    return text ? value : -1;
}

int32_t environment_rank(void)
{
    static const char *const names[] = {LAUNCHERS_RANK_VARIABLES, NULL};
    return environment_number(names);
}

int32_t environment_local_rank(void)
{
    static const char *const names[] = {LAUNCHERS_LOCAL_RANK_VARIABLES, NULL};
    return environment_number(names);
}

uint32_t environment_world_size(void)
{
    static const char *const names[] = {LAUNCHERS_SIZE_VARIABLES, NULL};
    int32_t size = environment_number(names);
    return size < 0 ? 0 : (uint32_t)size;
}

bool event_counts_the_same(const struct event *a, const struct event *b)
{
    bool same = a->source == b->source && a->unit == b->unit && a->term_count == b->term_count;
    for (const struct term *x = a->terms, *y = b->terms; same && x < a->terms + a->term_count;
         x++, y++)
        same = x->type == y->type && x->config == y->config && x->config1 == y->config1 &&
               x->config2 == y->config2 && x->weight == y->weight && x->in_kernel == y->in_kernel;
    return same;
}

uint64_t term_period(const struct term *term, uint64_t period)
{
    return term->weight > 0 ? (uint64_t)((double)period / term->weight) ?: 1 : 0;
}

struct perf_event_attr event_attr(const struct event *event, const struct term *term,
                                  uint64_t period)
{
    bool samples = term->weight > 0; /* one that is subtracted is only read */
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = term->type,
        .config = term->config,
        .config1 = term->config1,
        .config2 = term->config2,
        .precise_ip = samples ? event->precise_ip : 0,
        .freq = samples && !period,
        .sample_period = period || !samples ? term_period(term, period) : event->rate_hz,
        .sample_type = event->sample_type,
        .disabled = 1,
        .exclude_user = term->in_kernel,
        .exclude_kernel = !term->in_kernel,
        .exclude_hv = 1,
    };
    if (event->source == SOURCE_COUNTER) {
        attr.sample_type |= PERF_SAMPLE_READ;
        attr.read_format = READING_FORMAT;
    }
    return attr;
}

int event_open(const struct perf_event_attr *attr)
{
    return (int)sys(SYS_perf_event_open, attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}
