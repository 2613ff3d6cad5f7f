/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/collectives.h"

#include "hpcrun/mpi/requests.h"

/* By handle kind. */
static const char roles_of_use[] = "cxy", roles_of_making[] = "CXY";

/* The kind of handle that has one of those roles, or HANDLE_KINDS. */
static enum handle_kind find_handle(const struct call *call, const char *roles)
{
    for (enum handle_kind kind = 0; roles[kind]; kind++)
        if (call_has(call, roles[kind]))
            return kind;
    return HANDLE_KINDS;
}

bool collectives_note_freed(struct call *call)
{
    enum handle_kind kind = find_handle(call, roles_of_making);
    if (kind == HANDLE_KINDS || !call_ints(call, roles_of_making[kind]))
        return false;
    mpi_word handle = call_handle_at(call, roles_of_making[kind], kind, 0);
    /* Now, as another thread may be given the handle before this call returns. */
    mpi_lock();
    call->freed = handle == library.comm_world ? NULL : group_detach(kind, handle);
    mpi_unlock();
    return true;
}

static int count_neighbors(const struct call *call, const struct group *group)
{
    mpi_word comm = call_handle(call, 'c', HANDLE_COMM);
    int topology = 0, count = 0, unused;
    library.Topo_test(comm, &topology);
    if (topology == library.topology_cart) {
        library.Cartdim_get(comm, &count);
        return 2 * count;
    }
    if (topology == library.topology_graph)
        library.Graph_neighbors_count(comm, group->rank, &count);
    else
        library.Dist_graph_neighbors_count(comm, &unused, &count, &unused);
    return count;
}

static int64_t count_at(const struct call *call, char role, int i)
{
    return call->binding == BINDING_C_LARGE ? ((const int64_t *)*call_slot(call, role))[i]
                                            : call_ints(call, role)[i];
}

static uint64_t bytes_for_members(const struct call *call, const struct group *group)
{
    int members =
        call->function->kind == KIND_NEIGHBOR ? count_neighbors(call, group) : group->size;
    if (call_has(call, 'a'))
        return members ? call_bytes(call, 'a', 't') * (uint64_t)members : 0;
    uint64_t bytes = 0;
    int64_t count = 0;
    for (int i = 0; i < members; i++)
        if (call_has(call, 'W'))
            bytes += type_bytes(call_handle_at(call, 'W', HANDLE_TYPE, i), count_at(call, 'V', i));
        else
            count += count_at(call, 'V', i);
    return count ? type_bytes(call_handle(call, 't', HANDLE_TYPE), count) : bytes;
}

static bool is_root(const struct call *call, const struct group *group)
{
    return call_has(call, 'o') && !group->is_inter && call_int(call, 'o') == group->rank;
}

/* This rank's own share. Between two groups, only the plain forms are counted. */
static uint64_t collective_bytes(const struct call *call, const struct group *group)
{
    char type_role = is_root(call, group) && call_has(call, 'T') ? 'T' : 't';
    if (call_has(call, 'o') && call_int(call, 'o') < 0)
        return 0;
    if (call_has(call, type_role == 'T' ? 'N' : 'n'))
        return call_bytes(call, type_role == 'T' ? 'N' : 'n', type_role);
    if (group->is_inter)
        return 0;
    if (call_has(call, 'v'))
        return type_bytes(call_handle(call, type_role, HANDLE_TYPE),
                          count_at(call, 'v', group->rank));
    return call_has(call, 'a') || call_has(call, 'V') ? bytes_for_members(call, group) : 0;
}

static void take_part(struct call *call, struct group *group)
{
    enum function_kind kind = call->function->kind;
    uint64_t bytes = collective_bytes(call, group);
    call_add_bytes(call, bytes);
    bool in_step = kind == KIND_SYNC && !group->is_inter && !call_has(call, 'r') &&
                   (bytes || !call_has(call, 't'));
    struct leg leg =
        leg_next(group, &group->collectives,
                 (in_step ? EVENT_IN_STEP : 0) | (is_root(call, group) ? EVENT_IS_ROOT : 0) |
                     (kind == KIND_FINALIZE ? EVENT_IS_FINALIZE : 0));
    if (call_has(call, 'r')) {
        leg_arrive(call, &leg, call->entry, call->site->node);
        request_add(call, &(struct request){.kind = REQUEST_COLLECTIVE, .leg = leg});
    } else {
        leg_block(call, &leg);
    }
    if (in_step && group->size == mpi.size)
        call->self->synchronised = call->exit;
}

static void note_made(const struct call *call, const struct group *parent)
{
    enum handle_kind kind = find_handle(call, roles_of_making);
    if (kind == HANDLE_KINDS)
        return;
    mpi_word handle = call_handle_at(call, roles_of_making[kind], kind, 0);
    if (kind == HANDLE_COMM && handle == library.comm_null)
        return;
    /* A communicator that is still being made may not be asked about. */
    bool knows_members = kind == HANDLE_COMM && !call_has(call, 'r');
    if (parent)
        group_derive(parent, kind, handle,
                     knows_members ? handle : call_handle(call, 'c', HANDLE_COMM));
    else if (knows_members)
        group_discover(handle);
}

static struct group *find_group(const struct call *call)
{
    enum handle_kind kind = find_handle(call, roles_of_use);
    if (call->function->kind == KIND_FINALIZE)
        return group_find(HANDLE_COMM, library.comm_world);
    if (kind == HANDLE_KINDS)
        return call->freed;
    return group_find(kind, call_handle(call, roles_of_use[kind], kind));
}

void collectives_conclude(struct call *call)
{
    struct group *group = find_group(call);
    if (group)
        take_part(call, group);
    else if (call_has(call, 't'))
        call_add_bytes(call, call_bytes(call, 'n', 't'));
    if (call->function->kind != KIND_FREE)
        note_made(call, group);
    else if (group)
        group_release(group);
}
