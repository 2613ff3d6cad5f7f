/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/io/files.h"

#include <string.h>

#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/thread.h"
#include "lib/base/hash.h"

#define MAX_DESCRIPTORS (1 << 20) /* the kernel's default ceiling */
#define BUCKET_COUNT (1 << 16)
#define PATH_BYTES (64 << 20)
#define OTHER_FILES "<other files>"

struct path {
    const struct path *next;
    char text[];
};

/* Only the pages that are used take memory. */
static struct store {
    struct open_file files[MAX_DESCRIPTORS];
    const struct path *_Atomic buckets[BUCKET_COUNT];
    _Alignas(struct path) char paths[PATH_BYTES];
} * store;

static _Atomic size_t path_bytes_used;
static _Atomic unsigned files_in_use; /* one more than the highest descriptor met */

bool files_start(void)
{
    store = memory_map(sizeof *store);
    return store;
}

struct open_file *files_find(int fd)
{
    if (!store || fd < 0 || fd >= MAX_DESCRIPTORS)
        return NULL;
    for (unsigned count = files_in_use;
         count <= (unsigned)fd && !atomic_compare_exchange_weak(&files_in_use, &count, fd + 1u);)
        continue;
    return &store->files[fd];
}

/* Two threads may both add a path, which the merge then takes for one. */
static const char *keep_path(const char *text)
{
    const struct path *_Atomic *bucket = &store->buckets[hash_text(0, text) % BUCKET_COUNT];
    for (const struct path *path = *bucket; path; path = path->next)
        if (strcmp(path->text, text) == 0)
            return path->text;
    size_t length = strlen(text), size = (length / sizeof(struct path) + 2) * sizeof(struct path);
    size_t start = atomic_fetch_add(&path_bytes_used, size);
    if (start + size > PATH_BYTES)
        return OTHER_FILES;
    struct path *path = (struct path *)(store->paths + start);
    memcpy(path->text, text, length + 1);
    path->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &path->next, path))
        continue;
    return path->text;
}

struct question {
    int fd;
    const char *path;
};

static void ask_kernel(void *argument)
{
    struct question *question = argument;
    struct line link;
    line_start(&link, "/proc/thread-self/fd/");
    line_add_number(&link, (uint64_t)question->fd, 10, 1);
    char text[PATH_MAX] = "";
    sys(SYS_readlinkat, AT_FDCWD, link.text, text, sizeof text - 1);
    /* Each pipe and socket has a number of its own, which would say nothing. */
    question->path = strncmp(text, "pipe:", strlen("pipe:")) == 0       ? "<pipe>"
                     : strncmp(text, "socket:", strlen("socket:")) == 0 ? "<socket>"
                     : *text                                            ? keep_path(text)
                                                                        : NULL;
}

const char *files_path(int fd)
{
    struct open_file *file = files_find(fd);
    struct question question = {fd, file ? file->path : OTHER_FILES};
    if (question.path)
        return question.path;
    thread_run_aside(ask_kernel, &question);
    if (process_is_measured()) /* a child of vfork has descriptors of its own */
        file->path = question.path;
    return question.path ?: OTHER_FILES;
}

void files_forget(unsigned first, unsigned last)
{
    for (unsigned fd = first; fd <= last && fd < files_in_use; fd++)
        if (store->files[fd].path) /* a program may close a million numbers that it never used */
            store->files[fd].path = NULL;
}
