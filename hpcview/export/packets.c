/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/packets.h"

#include "hpcview/export/perfetto.pb-c.h"
#include "lib/base/text.h"

enum {
    SEQUENCE = 1,
    NO_BUILD_ID = 1,
    MAX_CPUS = 4096,
    MOST_BYTES_OF_NUMBERS = 256 /* twenty fields */
};
enum {
    STATE_CLEARED = 1
};
enum {
    SLICE_BEGIN = 1,
    SLICE_END,
    INSTANT,
    COUNTER
};
enum {
    MODE_KERNEL = 1,
    MODE_USER
};

static void write_bytes(struct packets *packets)
{
    fwrite(packets->bytes.at, 1, packets->bytes.count, packets->out);
    packets->bytes.count = 0;
}

static void send_packet(struct packets *packets, Perfetto__Packet packet)
{
    packet.base.descriptor = &perfetto__packet__descriptor;
    packet.trusted_packet_sequence_id = SEQUENCE;
    Perfetto__Trace trace = PERFETTO__TRACE__INIT;
    trace.packet = &packet;
    bool has_only_numbers = packet.track_event || packet.perf_sample;
    if (packing_add(&packets->bytes, &trace.base, has_only_numbers ? MOST_BYTES_OF_NUMBERS : 0))
        write_bytes(packets);
}

static void send_interned(struct packets *packets, Perfetto__Interned interned)
{
    interned.base.descriptor = &perfetto__interned__descriptor;
    send_packet(packets, (Perfetto__Packet){.interned_data = &interned});
}

/* The caller frees its string. */
static Perfetto__Text make_text(uint64_t id, const char *string)
{
    Perfetto__Text text = PERFETTO__TEXT__INIT;
    text.iid = id;
    text.str = text_printable(string);
    return text;
}

/* Perfetto puts a slash before each part of a path. */
static void send_module(struct packets *packets, size_t module)
{
    const char *path =
        database_text(packets->paths->profile->db, packets->paths->modules.at[module]);
    Perfetto__Text text = make_text(module + 1, *path ? path + (*path == '/') : "<no module>");
    Perfetto__Mapping mapping = PERFETTO__MAPPING__INIT;
    mapping.iid = mapping.path_string_ids = module + 1;
    mapping.build_id = NO_BUILD_ID;
    send_interned(packets, (Perfetto__Interned){.mapping_paths = &text, .mappings = &mapping});
    free(text.str);
}

static void send_frame(struct packets *packets, size_t number)
{
    const struct paths *paths = packets->paths;
    const struct db_scope *function = paths_frame_function(paths, number);
    Perfetto__Text name = make_text(number + 1, database_text(paths->profile->db, function->name));
    Perfetto__Frame frame = PERFETTO__FRAME__INIT;
    frame.iid = frame.function_name_id = number + 1;
    frame.mapping_id = paths->module_of.at[paths->frames.at[number].function] + 1;
    frame.address_case = PERFETTO__FRAME__ADDRESS_REL_PC;
    frame.rel_pc = function->entry_addr;
    send_interned(packets, (Perfetto__Interned){.function_names = &name, .frames = &frame});
    free(name.str);
}

void packets_begin(struct packets *out, FILE *stream, const struct paths *paths)
{
    *out = (struct packets){
        .out = stream,
        .paths = paths,
        .has_name = alloc_zeroed(paths->profile->db->strings.count, sizeof *out->has_name),
        .has_stack = alloc_zeroed(paths->stacks.count, sizeof *out->has_stack),
    };
    send_packet(out, (Perfetto__Packet){.sequence_flags = STATE_CLEARED});
    Perfetto__Text no_build_id = PERFETTO__TEXT__INIT;
    no_build_id.iid = NO_BUILD_ID;
    send_interned(out, (Perfetto__Interned){.build_ids = &no_build_id});
    for (size_t module = 0; module < paths->modules.count; module++)
        send_module(out, module);
    for (size_t frame = 0; frame < paths->frames.count; frame++)
        send_frame(out, frame);
}

void packets_end(struct packets *packets)
{
    write_bytes(packets);
    vec_free(&packets->bytes);
    vec_free(&packets->frames);
    free(packets->has_name);
    free(packets->has_stack);
}

static uint64_t send_track(struct packets *packets, Perfetto__Track track)
{
    track.base.descriptor = &perfetto__track__descriptor;
    track.uuid = ++packets->track_count;
    send_packet(packets, (Perfetto__Packet){.track_descriptor = &track});
    return track.uuid;
}

uint64_t packets_process(struct packets *packets, uint32_t pid, const char *name,
                         const char *command)
{
    Perfetto__Process process = PERFETTO__PROCESS__INIT;
    process.pid = pid;
    process.process_name = (char *)name;
    process.cmdline = (char *)command;
    return send_track(packets, (Perfetto__Track){.process = &process});
}

uint64_t packets_thread(struct packets *packets, uint32_t pid, uint32_t tid, const char *name)
{
    Perfetto__Thread thread = PERFETTO__THREAD__INIT;
    thread.pid = pid;
    thread.tid = tid;
    thread.thread_name = (char *)name;
    return send_track(packets, (Perfetto__Track){.thread = &thread});
}

uint64_t packets_track(struct packets *packets, uint64_t parent, const char *name)
{
    return send_track(packets, (Perfetto__Track){.name = (char *)name, .parent_uuid = parent});
}

uint64_t packets_counter(struct packets *packets, uint64_t parent, const char *name,
                         enum cost_unit unit)
{
    static const uint32_t units[] = {[COST_NANOSECONDS] = 1, [COST_COUNT] = 2, [COST_BYTES] = 3};
    Perfetto__Counter counter = PERFETTO__COUNTER__INIT;
    counter.unit = units[unit];
    return send_track(
        packets,
        (Perfetto__Track){.name = (char *)name, .parent_uuid = parent, .counter = &counter});
}

static void send_event(struct packets *packets, uint64_t time_ns, Perfetto__Event event)
{
    event.base.descriptor = &perfetto__event__descriptor;
    /* A time of 0 would not be written. */
    send_packet(packets, (Perfetto__Packet){.timestamp = time_ns ?: 1, .track_event = &event});
}

static uint64_t name_id(struct packets *packets, uint32_t name)
{
    if (!packets->has_name[name]) {
        packets->has_name[name] = true;
        Perfetto__Text text = make_text(name + 1, database_text(packets->paths->profile->db, name));
        send_interned(packets, (Perfetto__Interned){.event_names = &text});
        free(text.str);
    }
    return name + 1;
}

void packets_begin_slice(struct packets *packets, uint64_t track, uint64_t time_ns, uint32_t name)
{
    send_event(packets, time_ns,
               (Perfetto__Event){
                   .type = SLICE_BEGIN, .name_iid = name_id(packets, name), .track_uuid = track});
}

void packets_end_slice(struct packets *packets, uint64_t track, uint64_t time_ns)
{
    send_event(packets, time_ns, (Perfetto__Event){.type = SLICE_END, .track_uuid = track});
}

void packets_mark(struct packets *packets, uint64_t track, uint64_t time_ns, uint32_t name)
{
    send_event(packets, time_ns,
               (Perfetto__Event){
                   .type = INSTANT, .name_iid = name_id(packets, name), .track_uuid = track});
}

void packets_value(struct packets *packets, uint64_t track, uint64_t time_ns, double value)
{
    send_event(packets, time_ns,
               (Perfetto__Event){.type = COUNTER,
                                 .track_uuid = track,
                                 .value_case = PERFETTO__EVENT__VALUE_DOUBLE_COUNTER_VALUE,
                                 .double_counter_value = value});
}

static uint64_t stack_id(struct packets *packets, uint32_t stack)
{
    if (!packets->has_stack[stack]) {
        packets->has_stack[stack] = true;
        paths_list_frames(&packets->frames, packets->paths, stack, 1);
        Perfetto__Callstack callstack = PERFETTO__CALLSTACK__INIT;
        callstack.iid = stack + 1;
        callstack.n_frame_ids = packets->frames.count;
        callstack.frame_ids = packets->frames.at;
        send_interned(packets, (Perfetto__Interned){.callstacks = &callstack});
    }
    return stack + 1;
}

void packets_sample(struct packets *packets, uint32_t pid, uint32_t tid, const struct cost *cost)
{
    Perfetto__Sample sample = PERFETTO__SAMPLE__INIT;
    sample.cpu = cost->cpu < MAX_CPUS ? cost->cpu : 0;
    sample.pid = pid;
    sample.tid = tid;
    sample.callstack_iid = stack_id(packets, cost->stack);
    sample.cpu_mode = cost->in_kernel ? MODE_KERNEL : MODE_USER;
    send_packet(packets,
                (Perfetto__Packet){.timestamp = cost->time_ns ?: 1, .perf_sample = &sample});
}
