/* SPDX-License-Identifier: BSD-3-Clause */
/* Ranks cannot send messages yet. So the first speaks at once, and the others give it time: their
 * early exit could have it killed unheard, and as a rule its exit ends them. One that is still
 * there may be on a different kind of node, or be the only one measured, so it speaks after all. An
 * empty file tells the other ranks of a node that the words have been said. */
#include "hpcrun/launcher/refusal.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "hpcrun/launcher/job.h"
#include "hpcrun/runtime/sys.h"
#include "lib/base/alloc.h"
#include "lib/base/hash.h"

#define PATIENCE_NS (5 * NS_PER_S)
#define POLL_NS (50 * NS_PER_MS)

static char *mark_path(const struct error *err)
{
    static const char *const folders[] = {"TMPDIR", NULL};
    static struct settings identity;
    job_identify(&identity);
    /* A launcher that gives no key has one parent for the ranks of a node. */
    uint64_t key = hash_mix(identity.job_key ?: (uint64_t)getppid(), getuid());
    return alloc_format("%s/hpcrun-refused-%016" PRIx64, environment_first(folders) ?: "/tmp",
                        hash_text(key, err->text));
}

/* False if another rank made the mark first. */
static bool make_mark(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd < 0 ? errno != EEXIST : close(fd) == 0;
}

static void say_unless_marked(const char *mark, int32_t rank, const struct error *err)
{
    for (uint64_t waited_ns = 0; waited_ns < PATIENCE_NS; waited_ns += POLL_NS) {
        if (access(mark, F_OK) == 0)
            return;
        sys_sleep_ns(POLL_NS);
    }
    struct utsname system;
    uname(&system);
    if (make_mark(mark))
        say("rank %" PRId32 " on %s: %s", rank, system.nodename, err->text);
    else /* lets that rank finish speaking */
        sys_sleep_ns(POLL_NS);
}

void refusal_say(const struct error *err)
{
    int32_t rank = environment_rank();
    char *mark = mark_path(err);
    if (rank > 0)
        say_unless_marked(mark, rank, err);
    else
        say("%s", err->text);
    if (rank == 0 && environment_world_size() != 1)
        make_mark(mark);
    free(mark);
}
