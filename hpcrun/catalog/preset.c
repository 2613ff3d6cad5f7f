/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/catalog/preset.h"

#include <papi.h>
#include <stdlib.h>
#include <string.h>

#include "hpcrun/catalog/native.h"

#define MAX_STACK 32

static bool start(void)
{
    return PAPI_is_initialized() || PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
}

void preset_close(void)
{
    if (PAPI_is_initialized())
        PAPI_shutdown();
}

/* A constant plus a weight for each native event. */
struct linear {
    bool has_events;
    double constant, weights[PAPI_MAX_INFO_TERMS];
};

static void add_scaled(struct linear *sum, const struct linear *part, double factor)
{
    sum->has_events |= part->has_events;
    sum->constant += factor * part->constant;
    for (int i = 0; i < PAPI_MAX_INFO_TERMS; i++)
        sum->weights[i] += factor * part->weights[i];
}

/* Leaves the result in `left`. False if it would not be linear. */
static bool combine(struct linear *left, char sign, const struct linear *right)
{
    struct linear result = {0};
    if (sign == '+' || sign == '-') {
        result = *left;
        add_scaled(&result, right, sign == '+' ? 1 : -1);
    } else if (sign == '*' && !left->has_events) {
        add_scaled(&result, right, left->constant);
    } else if (!right->has_events && (sign == '*' || right->constant != 0)) {
        add_scaled(&result, left, sign == '*' ? right->constant : 1 / right->constant);
    } else {
        return false;
    }
    *left = result;
    return true;
}

/* Such as "N0|N1|4|*|+|". */
static bool read_postfix(struct linear *out, char *text, unsigned count)
{
    struct linear stack[MAX_STACK];
    size_t depth = 0;
    for (char *word; (word = strtok_r(text, "| ", &text));) {
        if (strchr("+-*/", *word)) {
            if (depth < 2 || !combine(&stack[depth - 2], *word, &stack[depth - 1]))
                return false;
            depth--;
            continue;
        }
        bool is_event = *word == 'N';
        char *end;
        unsigned long number = strtoul(word + is_event, &end, 10);
        if (*end || depth == MAX_STACK || (is_event && number >= count))
            return false;
        stack[depth] = (struct linear){is_event, is_event ? 0 : (double)number, {0}};
        if (is_event)
            stack[depth].weights[number] = 1;
        depth++;
    }
    if (depth == 1)
        *out = stack[0];
    return depth == 1 && out->constant == 0;
}

static bool read_weights(struct linear *out, PAPI_event_info_t *info)
{
    if (strcmp(info->derived, "DERIVED_POSTFIX") == 0)
        return read_postfix(out, info->postfix, info->count);
    bool subtracts = strcmp(info->derived, "DERIVED_SUB") == 0;
    for (unsigned i = 0; i < info->count; i++)
        out->weights[i] = subtracts && i ? -1 : 1;
    return subtracts || info->count == 1 || strcmp(info->derived, "DERIVED_ADD") == 0;
}

static bool find(PAPI_event_info_t *out, int code)
{
    memset(out, 0, sizeof *out);
    return PAPI_get_event_info(code, out) == PAPI_OK && *out->symbol;
}

enum lookup preset_translate(struct translation *out, const char *name, struct error *err)
{
    static PAPI_event_info_t info;
    int code = 0;
    if (!start())
        return error_set(err, "the PAPI library does not start; is it the one of the build?");
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK || !find(&info, code))
        return LOOKUP_UNKNOWN;
    if (!info.count)
        return error_set(err, NO_SUCH_PRESET);
    struct linear sum = {0};
    if (info.count > PAPI_MAX_INFO_TERMS || !read_weights(&sum, &info))
        return error_set(err, "it is no sum of counts, so it cannot be sampled");
    for (unsigned i = 0; i < info.count; i++) {
        if (sum.weights[i] == 0)
            continue;
        enum lookup result = native_add_terms(out, info.name[i], (float)sum.weights[i], err);
        if (result == LOOKUP_UNKNOWN)
            return error_set(err, "libpfm4 does not know its native event %s", info.name[i]);
        if (result == LOOKUP_REFUSED)
            return result;
    }
    return out->event.term_count ? LOOKUP_FOUND : error_set(err, "PAPI defines it as zero");
}

void preset_list(event_visitor *visit, void *state)
{
    static PAPI_event_info_t info;
    for (int i = 0; start() && i < PAPI_MAX_PRESET_EVENTS; i++)
        if (find(&info, PAPI_PRESET_MASK | i))
            visit(state, info.symbol, info.long_descr);
}
