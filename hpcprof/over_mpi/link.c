/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/over_mpi/link.h"

#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "hpcprof/job.h"
#include "lib/database/staging.h"

#define MAX_BYTES_AT_ONCE (1 << 30) /* MPI counts in an int */
#define TESTS_BEFORE_SLEEPING 200
#define TESTS_BETWEEN_YIELDS 1000
#define LONGEST_SLEEP_US 1000
#define TICK_US 20000
#define TICKS_A_SECOND (1000000 / TICK_US)
#define TICKS_BETWEEN_BEATS (TICKS_A_SECOND / 4)

enum tag {
    TAG_SIZE,
    TAG_BYTES,
    TAG_BEAT,
};

/* The main thread and the watchdog take turns in MPI, so neither may block there. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

#define IN_TURN(call) (pthread_mutex_lock(&turn), (call), pthread_mutex_unlock(&turn))

/* clang-tidy's checker knows no way but MPI_Wait to end a request.
 * NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */

static bool is_done(MPI_Request *request)
{
    int done;
    IN_TURN(MPI_Test(request, &done, MPI_STATUS_IGNORE));
    return done;
}

/* MPI would spin for good, and take the CPU from the rank that is waited for. Yielding would give
 * any other process a whole time slice, where a sleeper gets the CPU back as it wakes. */
static void await_partner(MPI_Request *request)
{
    for (unsigned tests = 0, sleep_us = 0; !is_done(request);)
        if (tests < TESTS_BEFORE_SLEEPING)
            tests++;
        else
            usleep(sleep_us += sleep_us < LONGEST_SLEEP_US);
}

/* Both ranks are here by now, and the bytes move only while both keep testing. */
static void transfer(bool sends, char *bytes, size_t size, int other)
{
    for (size_t done = 0; done < size; done += MAX_BYTES_AT_ONCE) {
        int part = size - done < MAX_BYTES_AT_ONCE ? (int)(size - done) : MAX_BYTES_AT_ONCE;
        MPI_Request request;
        if (sends)
            IN_TURN(MPI_Isend(bytes + done, part, MPI_BYTE, other, TAG_BYTES, MPI_COMM_WORLD,
                              &request));
        else
            IN_TURN(MPI_Irecv(bytes + done, part, MPI_BYTE, other, TAG_BYTES, MPI_COMM_WORLD,
                              &request));
        for (unsigned tests = 1; !is_done(&request); tests++)
            if (tests % TESTS_BETWEEN_YIELDS == 0)
                sched_yield();
    }
}

static void send_message(int to, const parcel *message)
{
    uint64_t size = message->count;
    MPI_Request request;
    IN_TURN(MPI_Issend(&size, 1, MPI_UINT64_T, to, TAG_SIZE, MPI_COMM_WORLD, &request));
    await_partner(&request);
    transfer(true, message->at, size, to);
}

static void receive_message(int from, parcel *message)
{
    uint64_t size;
    MPI_Request request;
    IN_TURN(MPI_Irecv(&size, 1, MPI_UINT64_T, from, TAG_SIZE, MPI_COMM_WORLD, &request));
    await_partner(&request);
    vec_reserve(message, message->count + size + 1);
    transfer(false, message->at + message->count, size, from);
    message->count += size;
}

/* Ranks stand in a ring, and each listens for the beats of the one before it. */
static struct {
    pthread_t thread;
    bool is_running;
    _Atomic bool is_ending;
    int next, previous;
    unsigned seconds;
} watchdog;

static void give_up(void)
{
    say("rank %d has not answered for %u s, so the merge is given up; no database was written",
        watchdog.previous, watchdog.seconds);
    staging_abandon();
    IN_TURN(MPI_Abort(MPI_COMM_WORLD, EXIT_ERROR));
}

/* Silence is counted in ticks and not by the clock, so a job that was suspended goes on. A beat
 * says whether it is the last. */
static void *watch(void *unused)
{
    MPI_Request sending = MPI_REQUEST_NULL, receiving = MPI_REQUEST_NULL;
    int said_last = false, heard_last = false;
    for (unsigned ticks = 0, silent_ticks = 0;; ticks++) {
        usleep(watchdog.is_ending ? LONGEST_SLEEP_US : TICK_US);
        bool is_sent = is_done(&sending), is_heard = is_done(&receiving);
        if (is_sent && is_heard && said_last && heard_last)
            return unused;
        if (is_sent && !said_last && (watchdog.is_ending || ticks % TICKS_BETWEEN_BEATS == 0)) {
            said_last = watchdog.is_ending;
            IN_TURN(MPI_Isend(&said_last, 1, MPI_INT, watchdog.next, TAG_BEAT, MPI_COMM_WORLD,
                              &sending));
        }
        if (is_heard && !heard_last) {
            silent_ticks = 0;
            IN_TURN(MPI_Irecv(&heard_last, 1, MPI_INT, watchdog.previous, TAG_BEAT, MPI_COMM_WORLD,
                              &receiving));
        }
        if (++silent_ticks / TICKS_A_SECOND >= watchdog.seconds && !watchdog.is_ending)
            give_up();
    }
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

void link_watch(const struct team *team, unsigned seconds)
{
    int level = MPI_THREAD_SINGLE;
    if (team->size > 1)
        MPI_Query_thread(&level);
    watchdog.next = (team->member + 1) % team->size;
    watchdog.previous = (team->member + team->size - 1) % team->size;
    watchdog.seconds = seconds;
    watchdog.is_running = level >= MPI_THREAD_SERIALIZED;
    if (watchdog.is_running && pthread_create(&watchdog.thread, NULL, watch, NULL) != 0) {
        say("cannot start a thread");
        MPI_Abort(MPI_COMM_WORLD, EXIT_ERROR);
    }
}

/* Launchers bind ranks to cores, to sockets or to nothing. */
static int share_of_cpus(void)
{
    MPI_Comm node;
    int ranks_here;
    cpu_set_t all = {0};
    sched_getaffinity(0, sizeof all, &all);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks_here);
    cpu_set_t own = all;
    MPI_Allreduce(&own, &all, sizeof all, MPI_BYTE, MPI_BOR, node);
    MPI_Comm_free(&node);
    int share = CPU_COUNT(&all) / ranks_here ?: 1;
    return share < omp_get_num_procs() ? share : omp_get_num_procs();
}

/* Where other MPIs run alone, Open MPI aborts if srun has given it no way to reach the others. */
static bool would_abort(void)
{
#ifdef OPEN_MPI
    return getenv("SLURM_STEP_NUM_TASKS") && !getenv("PMIX_RANK") && !getenv("PMI_RANK");
#else
    return false;
#endif
}

struct team link_open(int *argc, char ***argv)
{
    int level;
    struct team team = {0, 1, omp_get_num_procs(), send_message, receive_message};
    if (would_abort())
        return team;
    MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &team.member);
    MPI_Comm_size(MPI_COMM_WORLD, &team.size);
    team.jobs = share_of_cpus();
    return team;
}

void link_close(void)
{
    int is_begun;
    IN_TURN(MPI_Initialized(&is_begun));
    if (!is_begun)
        return;
    watchdog.is_ending = true;
    alarm(watchdog.seconds); /* for a rank that dies at the very end */
    if (watchdog.is_running)
        pthread_join(watchdog.thread, NULL);
    MPI_Finalize();
}

char *link_library_name(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(text, &length);
    for (char *tab; (tab = strchr(text, '\t'));)
        *tab = ' ';
    return alloc_format("%.*s", (int)strcspn(text, ",\n"), text);
}
