/* SPDX-License-Identifier: BSD-3-Clause */
/* functions.h - the one table of the MPI functions that are measured.
 *
 * X(Name, name, KIND, arguments, "roles"); XC if MPI 4 has a large-count twin, MPI_Name_c.
 * The roles give a letter to each argument of the C binding:
 *   n t    count and datatype           N T    the same, where they differ at the root
 *   a      a count for each member      v V    an array of counts: our own, or all of them
 *   W      an array of datatypes        o      root
 *   p g    destination and tag          P G    source and tag
 *   c x y  communicator, window, file   C X Y  the address of one that is made or freed
 *   r      a request that is made       k q    a number of requests, and their array
 *   s S    a status, an array of them   m i    how many requests completed, and which
 *   F      whether a test succeeded     L      a string, whose length Fortran passes last
 *   -      of no interest
 * Only arguments that MPI never ignores have a role, so MPI_IN_PLACE needs no care. */
#pragma once

/* clang-format off */
#define MPI_FUNCTIONS(X, XC) \
    X(Init, init, INIT, 2, "--") \
    X(Init_thread, init_thread, INIT, 4, "----") \
    X(Finalize, finalize, FINALIZE, 0, "") \
    XC(Send, send, SEND, 6, "-ntpgc") \
    XC(Bsend, bsend, SEND, 6, "-ntpgc") \
    XC(Rsend, rsend, SEND, 6, "-ntpgc") \
    XC(Isend, isend, SEND, 7, "-ntpgcr") \
    XC(Ibsend, ibsend, SEND, 7, "-ntpgcr") \
    XC(Irsend, irsend, SEND, 7, "-ntpgcr") \
    XC(Ssend, ssend, SSEND, 6, "-ntpgc") \
    XC(Issend, issend, SSEND, 7, "-ntpgcr") \
    XC(Send_init, send_init, SEND_INIT, 7, "-ntpgcr") \
    XC(Bsend_init, bsend_init, SEND_INIT, 7, "-ntpgcr") \
    XC(Rsend_init, rsend_init, SEND_INIT, 7, "-ntpgcr") \
    XC(Ssend_init, ssend_init, SEND_INIT, 7, "-ntpgcr") \
    XC(Recv, recv, RECV, 7, "---PGcs") \
    XC(Irecv, irecv, RECV, 7, "---PGcr") \
    XC(Recv_init, recv_init, RECV_INIT, 7, "---PGcr") \
    XC(Sendrecv, sendrecv, SENDRECV, 12, "-ntpg---PGcs") \
    XC(Sendrecv_replace, sendrecv_replace, SENDRECV, 9, "-ntpgPGcs") \
    X(Probe, probe, PROBE, 4, "PGcs") \
    X(Iprobe, iprobe, PROBE, 5, "PGcFs") \
    X(Mprobe, mprobe, MPROBE, 5, "PGc-s") \
    X(Improbe, improbe, MPROBE, 6, "PGcF-s") \
    XC(Mrecv, mrecv, MRECV, 5, "----s") \
    XC(Imrecv, imrecv, MRECV, 5, "----r") \
    X(Start, start, START, 1, "q") \
    X(Startall, startall, START, 2, "kq") \
    X(Wait, wait, WAIT, 2, "qs") \
    X(Waitall, waitall, WAIT, 3, "kqS") \
    X(Waitany, waitany, WAIT, 4, "kqis") \
    X(Waitsome, waitsome, WAIT, 5, "kqmiS") \
    X(Test, test, WAIT, 3, "qFs") \
    X(Testall, testall, WAIT, 4, "kqFS") \
    X(Testany, testany, WAIT, 5, "kqiFs") \
    X(Testsome, testsome, WAIT, 5, "kqmiS") \
    X(Request_free, request_free, REQUEST_FREE, 1, "q") \
    X(Barrier, barrier, SYNC, 1, "c") \
    X(Ibarrier, ibarrier, SYNC, 2, "cr") \
    XC(Allreduce, allreduce, SYNC, 6, "--nt-c") \
    XC(Iallreduce, iallreduce, SYNC, 7, "--nt-cr") \
    XC(Allgather, allgather, SYNC, 7, "----ntc") \
    XC(Iallgather, iallgather, SYNC, 8, "----ntcr") \
    XC(Alltoall, alltoall, SYNC, 7, "----atc") \
    XC(Ialltoall, ialltoall, SYNC, 8, "----atcr") \
    XC(Reduce_scatter_block, reduce_scatter_block, SYNC, 6, "--at-c") \
    XC(Ireduce_scatter_block, ireduce_scatter_block, SYNC, 7, "--at-cr") \
    XC(Bcast, bcast, COLLECTIVE, 5, "-ntoc") \
    XC(Ibcast, ibcast, COLLECTIVE, 6, "-ntocr") \
    XC(Reduce, reduce, COLLECTIVE, 7, "--nt-oc") \
    XC(Ireduce, ireduce, COLLECTIVE, 8, "--nt-ocr") \
    XC(Scan, scan, COLLECTIVE, 6, "--nt-c") \
    XC(Iscan, iscan, COLLECTIVE, 7, "--nt-cr") \
    XC(Exscan, exscan, COLLECTIVE, 6, "--nt-c") \
    XC(Iexscan, iexscan, COLLECTIVE, 7, "--nt-cr") \
    XC(Reduce_scatter, reduce_scatter, COLLECTIVE, 6, "--Vt-c") \
    XC(Ireduce_scatter, ireduce_scatter, COLLECTIVE, 7, "--Vt-cr") \
    XC(Gather, gather, COLLECTIVE, 8, "-nt-NToc") \
    XC(Igather, igather, COLLECTIVE, 9, "-nt-NTocr") \
    XC(Gatherv, gatherv, COLLECTIVE, 9, "-nt-v-Toc") \
    XC(Igatherv, igatherv, COLLECTIVE, 10, "-nt-v-Tocr") \
    XC(Scatter, scatter, COLLECTIVE, 8, "-NT-ntoc") \
    XC(Iscatter, iscatter, COLLECTIVE, 9, "-NT-ntocr") \
    XC(Scatterv, scatterv, COLLECTIVE, 9, "-v-T-ntoc") \
    XC(Iscatterv, iscatterv, COLLECTIVE, 10, "-v-T-ntocr") \
    XC(Allgatherv, allgatherv, COLLECTIVE, 8, "----v-tc") \
    XC(Iallgatherv, iallgatherv, COLLECTIVE, 9, "----v-tcr") \
    XC(Alltoallv, alltoallv, COLLECTIVE, 9, "-----V-tc") \
    XC(Ialltoallv, ialltoallv, COLLECTIVE, 10, "-----V-tcr") \
    XC(Alltoallw, alltoallw, COLLECTIVE, 9, "-----V-Wc") \
    XC(Ialltoallw, ialltoallw, COLLECTIVE, 10, "-----V-Wcr") \
    XC(Neighbor_allgather, neighbor_allgather, NEIGHBOR, 7, "-nt---c") \
    XC(Ineighbor_allgather, ineighbor_allgather, NEIGHBOR, 8, "-nt---cr") \
    XC(Neighbor_allgatherv, neighbor_allgatherv, NEIGHBOR, 8, "-nt----c") \
    XC(Ineighbor_allgatherv, ineighbor_allgatherv, NEIGHBOR, 9, "-nt----cr") \
    XC(Neighbor_alltoall, neighbor_alltoall, NEIGHBOR, 7, "-at---c") \
    XC(Ineighbor_alltoall, ineighbor_alltoall, NEIGHBOR, 8, "-at---cr") \
    XC(Neighbor_alltoallv, neighbor_alltoallv, NEIGHBOR, 9, "-V-t----c") \
    XC(Ineighbor_alltoallv, ineighbor_alltoallv, NEIGHBOR, 10, "-V-t----cr") \
    XC(Neighbor_alltoallw, neighbor_alltoallw, NEIGHBOR, 9, "-V-W----c") \
    XC(Ineighbor_alltoallw, ineighbor_alltoallw, NEIGHBOR, 10, "-V-W----cr") \
    X(Comm_dup, comm_dup, COLLECTIVE, 2, "cC") \
    X(Comm_dup_with_info, comm_dup_with_info, COLLECTIVE, 3, "c-C") \
    X(Comm_idup, comm_idup, COLLECTIVE, 3, "cCr") \
    X(Comm_split, comm_split, COLLECTIVE, 4, "c--C") \
    X(Comm_split_type, comm_split_type, COLLECTIVE, 5, "c---C") \
    X(Comm_create, comm_create, COLLECTIVE, 3, "c-C") \
    X(Cart_create, cart_create, COLLECTIVE, 6, "c----C") \
    X(Cart_sub, cart_sub, COLLECTIVE, 3, "c-C") \
    X(Graph_create, graph_create, COLLECTIVE, 6, "c----C") \
    X(Dist_graph_create, dist_graph_create, COLLECTIVE, 9, "c-------C") \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent, COLLECTIVE, 10, "c--------C") \
    X(Intercomm_merge, intercomm_merge, COLLECTIVE, 3, "c-C") \
    X(Comm_create_group, comm_create_group, LOCAL, 4, "---C") \
    X(Intercomm_create, intercomm_create, LOCAL, 6, "-----C") \
    X(Comm_free, comm_free, FREE, 1, "C") \
    X(Comm_disconnect, comm_disconnect, FREE, 1, "C") \
    X(Win_free, win_free, FREE, 1, "X") \
    X(File_close, file_close, FREE, 1, "Y") \
    XC(Win_create, win_create, COLLECTIVE, 6, "----cX") \
    XC(Win_allocate, win_allocate, COLLECTIVE, 6, "---c-X") \
    XC(Win_allocate_shared, win_allocate_shared, COLLECTIVE, 6, "---c-X") \
    X(Win_create_dynamic, win_create_dynamic, COLLECTIVE, 3, "-cX") \
    X(Win_fence, win_fence, COLLECTIVE, 2, "-x") \
    XC(Put, put, LOCAL, 8, "-nt-----") \
    XC(Get, get, LOCAL, 8, "-nt-----") \
    XC(Accumulate, accumulate, LOCAL, 9, "-nt------") \
    XC(Get_accumulate, get_accumulate, LOCAL, 12, "----nt------") \
    XC(Rput, rput, LOCAL, 9, "-nt------") \
    XC(Rget, rget, LOCAL, 9, "-nt------") \
    XC(Raccumulate, raccumulate, LOCAL, 10, "-nt-------") \
    XC(Rget_accumulate, rget_accumulate, LOCAL, 13, "----nt-------") \
    X(Fetch_and_op, fetch_and_op, LOCAL, 7, "--t----") \
    X(Compare_and_swap, compare_and_swap, LOCAL, 7, "---t---") \
    X(Win_lock, win_lock, LOCAL, 4, "----") \
    X(Win_unlock, win_unlock, LOCAL, 2, "--") \
    X(Win_lock_all, win_lock_all, LOCAL, 2, "--") \
    X(Win_unlock_all, win_unlock_all, LOCAL, 1, "-") \
    X(Win_flush, win_flush, LOCAL, 2, "--") \
    X(Win_flush_all, win_flush_all, LOCAL, 1, "-") \
    X(Win_flush_local, win_flush_local, LOCAL, 2, "--") \
    X(Win_flush_local_all, win_flush_local_all, LOCAL, 1, "-") \
    X(Win_post, win_post, LOCAL, 3, "---") \
    X(Win_start, win_start, LOCAL, 3, "---") \
    X(Win_complete, win_complete, LOCAL, 1, "-") \
    X(Win_wait, win_wait, LOCAL, 1, "-") \
    X(Win_test, win_test, LOCAL, 2, "--") \
    X(File_open, file_open, COLLECTIVE, 5, "cL--Y") \
    X(File_set_view, file_set_view, COLLECTIVE, 6, "y---L-") \
    X(File_set_size, file_set_size, COLLECTIVE, 2, "y-") \
    X(File_sync, file_sync, COLLECTIVE, 1, "y") \
    XC(File_read_all, file_read_all, COLLECTIVE, 5, "y-nt-") \
    XC(File_read_at_all, file_read_at_all, COLLECTIVE, 6, "y--nt-") \
    XC(File_read_ordered, file_read_ordered, COLLECTIVE, 5, "y-nt-") \
    XC(File_read, file_read, LOCAL, 5, "--nt-") \
    XC(File_read_at, file_read_at, LOCAL, 6, "---nt-") \
    XC(File_read_shared, file_read_shared, LOCAL, 5, "--nt-") \
    XC(File_iread, file_iread, LOCAL, 5, "--nt-") \
    XC(File_iread_at, file_iread_at, LOCAL, 6, "---nt-") \
    XC(File_iread_shared, file_iread_shared, LOCAL, 5, "--nt-") \
    XC(File_iread_all, file_iread_all, LOCAL, 5, "--nt-") \
    XC(File_iread_at_all, file_iread_at_all, LOCAL, 6, "---nt-") \
    XC(File_read_all_begin, file_read_all_begin, LOCAL, 4, "--nt") \
    XC(File_read_at_all_begin, file_read_at_all_begin, LOCAL, 5, "---nt") \
    XC(File_write_all, file_write_all, COLLECTIVE, 5, "y-nt-") \
    XC(File_write_at_all, file_write_at_all, COLLECTIVE, 6, "y--nt-") \
    XC(File_write_ordered, file_write_ordered, COLLECTIVE, 5, "y-nt-") \
    XC(File_write, file_write, LOCAL, 5, "--nt-") \
    XC(File_write_at, file_write_at, LOCAL, 6, "---nt-") \
    XC(File_write_shared, file_write_shared, LOCAL, 5, "--nt-") \
    XC(File_iwrite, file_iwrite, LOCAL, 5, "--nt-") \
    XC(File_iwrite_at, file_iwrite_at, LOCAL, 6, "---nt-") \
    XC(File_iwrite_shared, file_iwrite_shared, LOCAL, 5, "--nt-") \
    XC(File_iwrite_all, file_iwrite_all, LOCAL, 5, "--nt-") \
    XC(File_iwrite_at_all, file_iwrite_at_all, LOCAL, 6, "---nt-") \
    XC(File_write_all_begin, file_write_all_begin, LOCAL, 4, "--nt") \
    XC(File_write_at_all_begin, file_write_at_all_begin, LOCAL, 5, "---nt")
/* clang-format on */

#define FUNCTION_ENUMERATOR(Name, ...) FUNCTION_##Name,
enum function_id {
    MPI_FUNCTIONS(FUNCTION_ENUMERATOR, FUNCTION_ENUMERATOR) FUNCTION_COUNT
};

enum function_kind {
    KIND_INIT,
    KIND_FINALIZE,
    KIND_SEND,
    KIND_SSEND, /* waits for its receiver however small it is */
    KIND_SEND_INIT,
    KIND_RECV,
    KIND_RECV_INIT,
    KIND_SENDRECV,
    KIND_PROBE,
    KIND_MPROBE,
    KIND_MRECV,
    KIND_START,
    KIND_WAIT,
    KIND_REQUEST_FREE,
    KIND_COLLECTIVE,
    KIND_SYNC, /* a collective that nobody leaves before all have entered */
    KIND_NEIGHBOR,
    KIND_FREE,
    KIND_LOCAL, /* counted and timed, with no partner to match */
};

#define FIRST_ROLE 'A'

struct function {
    const char *name;
    enum function_kind kind;
    unsigned char position['z' - FIRST_ROLE]; /* by role, counting from 1; 0 if it has none */
    unsigned char fortran_code_at;            /* the index of `ierror` */
    const void *addr;                         /* of its C entry in the library */
};

/* Filled in when a library is adopted. */
extern struct function functions[FUNCTION_COUNT];
