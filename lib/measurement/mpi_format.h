/* SPDX-License-Identifier: BSD-3-Clause */
/* mpi_format.h - the tables that the runtime's MPI part writes. docs/internals/mpi.md explains. */
#pragma once

#include <stdint.h>

/* What a call site has added since its last row. Here and in events, a node is the MPI function's
 * own frame, under its caller. */
#define MPI_SITE_TABLE "mpi_site", "node:n name:t count:u bytes:u ns:u"
enum {
    SITE_NODE,
    SITE_NAME,
    SITE_COUNT,
    SITE_BYTES,
    SITE_NS,
};

/* Likewise for messages between two world ranks whose sizes have this many bits. */
#define MPI_SENT_TABLE "mpi_sent", "source:u destination:u bits:u count:u bytes:u"
enum {
    SENT_SOURCE,
    SENT_DESTINATION,
    SENT_BITS,
    SENT_COUNT,
    SENT_BYTES,
};

/* A thread's totals between MPI_Init and MPI_Finalize; its last row counts. `span` and `inside`
 * leave out the time when measuring was stopped. `queued` is time spent waiting for a CPU. */
#define MPI_THREAD_TABLE "mpi_thread", "rank:u span:u inside:u life:u running:u queued:u"
enum {
    TOTAL_RANK,
    TOTAL_SPAN,
    TOTAL_INSIDE,
    TOTAL_LIFE,
    TOTAL_RUNNING,
    TOTAL_QUEUED,
};

/* One party's side of a message or collective. The stretch is the time since the previous one on
 * its channel, of which `stretch_inside` was in MPI. `polling` is 0 but for a loop of tests, where
 * it is the part of the duration that was spent in them. */
#define MPI_EVENT_TABLE                                                                            \
    "mpi_event", "flags:u group:d lane:u peer:i sequence:d entry:d duration:u polling:u "          \
                 "stretch:u stretch_inside:u grain:u node:n"
enum {
    EVENT_FLAGS,
    EVENT_GROUP,
    EVENT_LANE,
    EVENT_PEER, /* a world rank, or -1 for a collective */
    EVENT_SEQUENCE,
    EVENT_ENTRY,
    EVENT_DURATION,
    EVENT_POLLING,
    EVENT_STRETCH,
    EVENT_STRETCH_INSIDE,
    EVENT_GRAIN, /* the logarithm to base 2 of the grain in nanoseconds */
    EVENT_NODE,
};

enum event_flag {
    EVENT_ARRIVES = 1,  /* the entry is when this party made itself available */
    EVENT_WAITS = 2,    /* the call could not return without the other party */
    EVENT_RECEIVES = 4, /* else it sends, or is a collective */
    EVENT_IN_STEP = 8,  /* a synchronising collective, or a small message: parties end together */
    EVENT_IS_ROOT = 16,
    EVENT_IS_FINALIZE = 32,
};

/* Samples outside MPI, from the stretches before events. */
#define MPI_SAMPLE_TABLE "mpi_sample", "time:d node:n ns:u"
enum {
    STRETCH_TIME,
    STRETCH_NODE,
    STRETCH_NS,
};

/* Every party draws the same fraction in [0, 1) for an event, and records the event if it is longer
 * than that fraction of its grain. Steps of the golden ratio spread evenly over any periodic
 * pattern, and leave less noise than random draws. */
static inline uint64_t event_threshold(uint64_t group, uint64_t sequence, uint64_t grain)
{
    uint64_t fraction = (group + sequence) * 0x9e3779b97f4a7c15u;
    return (uint64_t)((unsigned __int128)fraction * grain >> 64);
}
