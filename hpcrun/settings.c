/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/settings.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "hpcrun/runtime/sys.h"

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
    /* The innermost launcher first: mpirun's ranks inherit the SLURM_PROCID of their daemon. */
    static const char *const names[] = {
        "OMPI_COMM_WORLD_RANK", "PMI_RANK", "JSM_NAMESPACE_RANK", "PALS_RANKID", "FLUX_TASK_RANK",
        "SLURM_PROCID",         NULL};
    return environment_number(names);
}

uint32_t environment_world_size(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                        "JSM_NAMESPACE_SIZE",   "FLUX_JOB_SIZE",
                                        "SLURM_STEP_NUM_TASKS", NULL};
    int32_t size = environment_number(names);
    return size < 0 ? 0 : (uint32_t)size;
}

int event_open(const struct event *event, uint64_t period)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = event->perf_type,
        .config = event->perf_config,
        .config1 = event->perf_config1,
        .config2 = event->perf_config2,
        .precise_ip = event->precise_ip,
        .freq = period == 0,
        .sample_period = period ? period : event->rate_hz,
        .disabled = 1,
        /* A signal raised in kernel mode would interrupt the program's system call. */
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    if (event->source == SOURCE_COUNTER) {
        attr.sample_type = PERF_SAMPLE_READ;
        attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    }
    return (int)sys(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}
