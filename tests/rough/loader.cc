/* SPDX-License-Identifier: BSD-3-Clause */
/* loader.cc - programs that keep the dynamic loader and the C++ unwinder busy. */
#include "rough.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdexcept>

using plugin_function = void (*)(int);

/* Returns where the plug-in's entry was. */
static void *use_plugin(void *library, int milliseconds)
{
    CHECK(library);
    void *entry = dlsym(library, "plugin_run");
    CHECK(entry);
    reinterpret_cast<plugin_function>(entry)(milliseconds);
    CHECK(dlclose(library) == 0);
    return entry;
}

static void *load_and_use(const char *path, int milliseconds)
{
    return use_plugin(dlopen(path, RTLD_NOW), milliseconds);
}

__attribute__((noinline)) static void throw_from(int depth)
{
    if (depth == 0)
        throw std::runtime_error("thrown");
    throw_from(depth - 1);
}

static void *storm_thread(void *)
{
    intptr_t caught = 0;
    for (int turn = 0; turn < 250; turn++) {
        load_and_use(turn % 2 ? "./libfirst.so" : "./libsecond.so", 0);
        try {
            throw_from(turn % 8);
        } catch (const std::runtime_error &) {
            caught++;
        }
        void *frames[16];
        CHECK(backtrace(frames, COUNT(frames)) >= 3);
    }
    burn(30);
    return reinterpret_cast<void *>(caught);
}

static int visit_slowly(dl_phdr_info *, size_t, void *)
{
    burn(150);
    return 1;
}

extern "C" {

void dlopen_storm()
{
    pthread_t threads[6];
    for (pthread_t &thread : threads)
        thread = start_thread(storm_thread);
    for (pthread_t thread : threads)
        printf("caught %td\n", reinterpret_cast<intptr_t>(join_thread(thread)));
}

void same_address()
{
    int reused = 0;
    for (int turn = 0; turn < 2; turn++) {
        void *first = load_and_use("./libfirst.so", 50);
        reused += load_and_use("./libsecond.so", 100) == first;
    }
    CHECK(reused > 0);
}

/* A plug-in that is rebuilt and loaded again under the same name. */
void same_path()
{
    unlink("libagain.so");
    CHECK(link("libfirst.so", "libagain.so") == 0);
    load_and_use("./libagain.so", 100);
    CHECK(unlink("libagain.so") == 0 && link("libsecond.so", "libagain.so") == 0);
    load_and_use("./libagain.so", 200);
}

/* Just-in-time compilers remove the library as soon as it is loaded. */
void deleted_library()
{
    CHECK(link("libfirst.so", "libgone.so") == 0);
    void *library = dlopen("./libgone.so", RTLD_NOW);
    CHECK(unlink("libgone.so") == 0);
    use_plugin(library, 150);
}

void origin_and_runpath()
{
    void *opener = dlopen("$ORIGIN/libfirst.so", RTLD_NOW);
    CHECK(opener && !dlopen("libhidden.so", RTLD_NOW));
    auto open_there = reinterpret_cast<void *(*)(const char *)>(dlsym(opener, "plugin_open"));
    use_plugin(open_there("libhidden.so"), 150);
}

void new_namespace()
{
    use_plugin(dlmopen(LM_ID_NEWLM, "./libfirst.so", RTLD_NOW), 150);
}

void loader_locks_held()
{
    dl_iterate_phdr(visit_slowly, nullptr);
    setenv("SLOW_PLUGIN", "1", 1);
    load_and_use("./libfirst.so", 0);
}

/* Any dlsym in between, such as a hook's that binds late, would clear the error. */
void dlerror_survives()
{
    CHECK(!dlerror());
    CHECK(!dlopen("./no-such-library.so", RTLD_NOW));
    join_thread(start_thread([](void *none) { return none; }));
    signal(SIGUSR1, SIG_IGN);
    burn(150);
    const char *message = dlerror();
    CHECK(message);
    puts(message);
}
}
