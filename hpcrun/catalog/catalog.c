/* SPDX-License-Identifier: BSD-3-Clause */
/* Decides which library a name belongs to. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "hpcrun/catalog/native.h"
#include "hpcrun/catalog/preset.h"

#define PERF_COMPONENT "perf_event:::"

static enum lookup translate_preset(struct translation *out, const char *name, struct error *err)
{
#ifdef HAVE_PAPI
    char upper[sizeof out->event.name];
    snprintf(upper, sizeof upper, "%s", name);
    for (char *at = upper; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return preset_translate(out, upper, err);
#else
    (void)out, (void)name;
    return error_set(err, "this hpcrun was built without PAPI");
#endif
}

static enum lookup translate(struct translation *out, const char *name, struct error *err)
{
    *out = (struct translation){0};
    if (strncasecmp(name, PERF_COMPONENT, strlen(PERF_COMPONENT)) == 0)
        name += strlen(PERF_COMPONENT);
    const char *component_end = strstr(name, ":::");
    if (component_end)
        return error_set(err, "PAPI's component %.*s does not go through perf, so it cannot sample",
                         (int)(component_end - name), name);
    if (strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0)
        return translate_preset(out, name, err);
    return native_add_terms(out, name, 1, err);
}

static void list(event_visitor *visit, void *state)
{
#ifdef HAVE_PAPI
    preset_list(visit, state);
#endif
    native_list(visit, state);
}

static void close_libraries(void)
{
#ifdef HAVE_PAPI
    preset_close();
#endif
}

__attribute__((visibility("default")))
const struct catalog plumbline_catalog = {translate, list, close_libraries};
