/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/perf.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include "hpcrun/runtime/descriptor.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/signals.h"

/* The parts of the program's limit on descriptors that events may take. */
#define SHARE_IF_SPARE 16
#define SHARE_IF_USEFUL 8
#define SHARE_IF_NEEDED 2

static _Atomic uint32_t descriptors_kept;

static bool signal_this_thread(int fd)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)sys(SYS_gettid)};
    return sys(SYS_fcntl, fd, F_SETOWN_EX, &owner) == 0 &&
           sys(SYS_fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
           sys(SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0;
}

bool perf_open(struct perf_event *out, const struct perf_event_attr *attr, unsigned ring_pages,
               enum perf_flags flags)
{
    *out = PERF_EVENT_NONE;
    int fd = event_open(attr);
    if (fd < 0)
        return false;
    out->format = (struct ring_format){attr->sample_type, attr->sample_regs_user};
    out->ring_size = (1 + ring_pages) * process.settings.page_size;
    long ring = -1;
    if (ring_pages)
        ring = sys(SYS_mmap, NULL, out->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring >= 0)
        out->ring = (struct perf_event_mmap_page *)ring;
    bool needs_fd = flags & PERF_NEEDS_FD || (flags & PERF_KEEP_FD && !out->ring);
    unsigned share = needs_fd                ? SHARE_IF_NEEDED
                     : flags & PERF_KEEP_FD  ? SHARE_IF_USEFUL
                     : flags & PERF_SPARE_FD ? SHARE_IF_SPARE
                                             : 0;
    /* Before the signal is set up, which names the descriptor by its number at that time. */
    if (share && descriptors_kept < descriptor_limit() / share &&
        sys(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &out->id) == 0) {
        out->fd = fd = descriptor_move_high(fd);
        descriptors_kept++;
    }
    bool works = (needs_fd ? out->fd >= 0 : out->ring != NULL) &&
                 (!(flags & PERF_SIGNALS) || signal_this_thread(fd)) &&
                 sys(SYS_ioctl, fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
    if (out->fd < 0)
        sys(SYS_close, fd);
    if (!works)
        perf_close(out);
    return works;
}

struct perf_news perf_drain(struct perf_event *perf)
{
    struct perf_news news = {0};
    for (struct perf_record record; ring_peek(perf->ring, perf->format, &record);) {
        news.lost += record.lost;
        news.throttles += record.header.type == PERF_RECORD_THROTTLE;
        if (record.header.type == PERF_RECORD_SAMPLE) {
            news.overflows++;
            news.last = record;
        }
        ring_skip(perf->ring, &record);
    }
    news.overflows += news.lost;
    return news;
}

static bool has_descriptor(const struct perf_event *perf)
{
    uint64_t id = 0;
    return perf->fd >= 0 && sys(SYS_ioctl, perf->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == perf->id;
}

bool perf_read(const struct perf_event *perf, struct reading *out)
{
    return has_descriptor(perf) && sys(SYS_read, perf->fd, out, sizeof *out) == sizeof *out;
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
    if (perf->fd >= 0)
        descriptors_kept--;
    *perf = PERF_EVENT_NONE;
}

void perf_close(struct perf_event *perf)
{
    if (perf->ring)
        sys(SYS_munmap, perf->ring, perf->ring_size);
    /* A child of fork that still has the descriptor would keep it signalling this thread. */
    if (has_descriptor(perf))
        sys(SYS_ioctl, perf->fd, PERF_EVENT_IOC_DISABLE, 0);
    perf_abandon(perf);
}
