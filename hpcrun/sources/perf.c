/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/perf.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include "hpcrun/runtime/descriptor.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/signals.h"

/* What a counter's read_format gives. */
struct reading {
    uint64_t count, enabled_ns, running_ns;
};

/* A page of header and a page of records: the least that counts against lockable memory. */
static size_t ring_size(void)
{
    return 2 * (size_t)process.settings.page_size;
}

static bool signal_this_thread(int fd)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)sys(SYS_gettid)};
    return sys(SYS_fcntl, fd, F_SETOWN_EX, &owner) == 0 &&
           sys(SYS_fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
           sys(SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0;
}

bool perf_open(struct perf_event *out, const struct event *event, uint64_t period, bool keep_fd)
{
    *out = PERF_EVENT_NONE;
    int fd = event_open(event, period);
    if (fd < 0)
        return false;
    long ring = sys(SYS_mmap, NULL, ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring >= 0 && signal_this_thread(fd) && sys(SYS_ioctl, fd, PERF_EVENT_IOC_ENABLE, 0) == 0)
        out->ring = (struct perf_event_mmap_page *)ring;
    else if (ring >= 0)
        sys(SYS_munmap, ring, ring_size());

    if (out->ring && keep_fd && sys(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &out->id) == 0)
        out->fd = descriptor_move_high(fd);
    else
        sys(SYS_close, fd);
    return out->ring != NULL;
}

static uint64_t scaled(struct reading reading)
{
    if (!reading.running_ns || reading.running_ns >= reading.enabled_ns)
        return reading.count;
    return (uint64_t)((double)reading.count * (double)reading.enabled_ns /
                      (double)reading.running_ns);
}

/* Records are whole words, and may wrap round. */
static uint64_t ring_word(const struct perf_event_mmap_page *ring, uint64_t position)
{
    uint64_t size = process.settings.page_size;
    return *(const uint64_t *)((const char *)ring + size + (position & (size - 1)));
}

struct perf_news perf_drain(struct perf_event *perf)
{
    struct perf_event_mmap_page *ring = perf->ring;
    struct perf_news news = {0};
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    struct perf_event_header header;
    for (uint64_t at = ring->data_tail; at < head; at += header.size) {
        uint64_t word = ring_word(ring, at);
        __builtin_memcpy(&header, &word, sizeof header);
        if (header.size < sizeof header)
            break;
        if (header.type == PERF_RECORD_LOST)
            news.overflows += ring_word(ring, at + 16);
        if (header.type != PERF_RECORD_SAMPLE)
            continue;
        news.overflows++;
        if (header.size >= sizeof header + sizeof(struct reading))
            news.count = scaled((struct reading){ring_word(ring, at + 8), ring_word(ring, at + 16),
                                                 ring_word(ring, at + 24)});
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    return news;
}

static bool has_descriptor(const struct perf_event *perf)
{
    uint64_t id = 0;
    return perf->fd >= 0 && sys(SYS_ioctl, perf->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == perf->id;
}

bool perf_read(const struct perf_event *perf, uint64_t *count)
{
    struct reading reading = {0};
    if (!has_descriptor(perf) || sys(SYS_read, perf->fd, &reading, sizeof reading) <= 0)
        return false;
    *count = scaled(reading);
    return true;
}

bool perf_set_period(const struct perf_event *perf, uint64_t period_or_rate)
{
    return has_descriptor(perf) &&
           sys(SYS_ioctl, perf->fd, PERF_EVENT_IOC_PERIOD, &period_or_rate) == 0;
}

void perf_abandon(struct perf_event *perf)
{
    if (has_descriptor(perf))
        sys(SYS_close, perf->fd);
    *perf = PERF_EVENT_NONE;
}

void perf_close(struct perf_event *perf)
{
    if (perf->ring)
        sys(SYS_munmap, perf->ring, ring_size());
    perf_abandon(perf);
}
