/* SPDX-License-Identifier: BSD-3-Clause */
/* packets.h - the packets of a Perfetto trace, all in one sequence. They need not be in order of
 * time, but those of one time keep their order. A name or a stack is sent once, before its first
 * use. */
#pragma once

#include <stdio.h>

#include "hpcview/export/costs.h"
#include "hpcview/export/packing.h"

struct packets {
    FILE *out;
    const struct paths *paths;
    packed_bytes bytes;
    uint64_t track_count;
    bool *has_name, *has_stack; /* by string, and by stack */
    frame_list frames;
};

/* Sends the modules and functions. */
void packets_begin(struct packets *out, FILE *stream, const struct paths *paths);
void packets_end(struct packets *packets);

/* Each returns the new track. Names must be valid text. */
uint64_t packets_process(struct packets *packets, uint32_t pid, const char *name,
                         const char *command);
uint64_t packets_thread(struct packets *packets, uint32_t pid, uint32_t tid, const char *name);
uint64_t packets_track(struct packets *packets, uint64_t parent, const char *name);
uint64_t packets_counter(struct packets *packets, uint64_t parent, const char *name,
                         enum cost_unit unit);

/* Names are the database's strings. An end closes the track's innermost slice. */
void packets_begin_slice(struct packets *packets, uint64_t track, uint64_t time_ns, uint32_t name);
void packets_end_slice(struct packets *packets, uint64_t track, uint64_t time_ns);
void packets_mark(struct packets *packets, uint64_t track, uint64_t time_ns, uint32_t name);
void packets_value(struct packets *packets, uint64_t track, uint64_t time_ns, double value);

/* It has no weight. */
void packets_sample(struct packets *packets, uint32_t pid, uint32_t tid, const struct cost *cost);
