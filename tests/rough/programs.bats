# SPDX-License-Identifier: BSD-3-Clause
# Programs that break profilers: the loader, processes, threads and stacks. See driver.bash.

load driver

setup_file() {
    build_common
    build_cases loader.cc
    build_cases processes.c
    build_cases threads.c
    build_cases stacks.c
}

@test "dlopen and dlclose in many threads, beside exceptions and backtrace" {
    LEAPING_SHARE=8 both 'exit 0' ./loader dlopen_storm
    worked storm_thread 180
}

@test "another library at the same address" {
    both 'exit 0' ./loader same_address
    worked 'main;same_address;.*;plugin_run;first_work' 100
    worked 'main;same_address;.*;plugin_run;second_work' 200
}

@test "another library at the same address and path" {
    both 'exit 0' ./loader same_path
    worked 'main;same_path;.*' 300
    worked 'second_work' 200
}

@test "a library that is deleted once loaded" {
    both 'exit 0' ./loader deleted_library
    worked 'main;deleted_library;.*' 150
}

@test "dlopen by ORIGIN and by the caller's RUNPATH" {
    both 'exit 0' ./loader origin_and_runpath
    worked 'main;origin_and_runpath;.*;hidden_work' 150
}

@test "dlmopen" {
    both 'exit 0' ./loader new_namespace
    worked 'main;new_namespace;.*;first_work' 150
}

@test "work under the loader's locks" {
    both 'exit 0' ./loader loader_locks_held
    worked 'main;loader_locks_held;.*;visit_slowly' 150
    worked 'main;loader_locks_held;.*;plugin_start' 150
}

@test "dlerror keeps its message" {
    both 'exit 0' ./loader dlerror_survives
    worked 'main;dlerror_survives' 150
}

@test "fork in a threaded process" {
    UNSEEN_MS=60 both 'exit 0' ./processes fork_threaded
    worked 'main;fork_threaded' 120 45
    worked forking_thread 60
    worked child_thread 60
    assert_equal "$(ranks)" 0
}

@test "fork in a very large process" {
    # With this much system time, root's run names the kernel's frames once the profile has ended.
    UNSEEN_MS=100 both 'exit 0' ./processes fork_large
    worked 'main;fork_large' 100
}

@test "_Fork and clone, which run no fork handlers" {
    both 'exit 0' ./processes fork_without_handlers
    worked 'main;fork_without_handlers' 200
    worked 'main;fork_without_handlers;work_in_child' 100
}

@test "a daemon" {
    both 'exit 0' ./processes fork_daemon
    worked 'main;fork_daemon' 50
    worked 'main;fork_daemon;child_thread' 60
}

@test "vfork, with an exec that works and one that fails" {
    both 'exit 0' ./processes vfork_children
    worked 'main;vfork_children' 150
    worked 'main;child_program' 60
    assert_equal "$(processes_in main)" 2
}

@test "every exec" {
    UNSEEN_MS=60 both 'exit 3' ./processes exec_chain 0
    worked 'main;exec_chain' 400
    assert_equal "$(processes_in exec_chain)" 10
    assert_equal "$(ranks)" 0
}

@test "an exec that fails" {
    both 'exit 0' ./processes exec_fails
    worked 'main;exec_fails' 50
    worked 'main;exec_fails;child_thread' 60
    assert_equal "$(query db "SELECT value FROM quality WHERE name = 'ended'")" exited
}

@test "exec from a second thread, with signals ignored" {
    both 'exit 0' ./processes exec_from_thread
    worked 'main;exec_from_thread' 100
    worked exec_thread 100
    worked 'main;child_program' 60
}

@test "exec with an empty environment" {
    both 'exit 4' ./processes exec_without_environment
    worked 'main;exec_without_environment' 150
}

@test "posix_spawn, also with every signal blocked" {
    both 'exit 0' ./processes spawn_children
    worked 'main;spawn_children' 100
    worked 'main;child_program' 120
    assert_equal "$(processes_in child_program)" 2
    assert_equal "$(ranks)" 0
}

@test "system and popen" {
    both 'exit 0' ./processes system_and_popen
    worked 'main;system_and_popen' 100
    worked 'main;child_program' 120
    assert_equal "$(processes_in child_program)" 2
    assert_equal "$(ranks)" 0
}

@test "thousands of short threads" {
    both 'exit 0' ./threads short_threads
    # Each sample is a draw here, and there are only some 75.
    assert_near "$(milliseconds 'main;short_threads;.*short_thread(;|$)')" 300 45% 'their time in ms'
    assert_equal "$(quality db threads)" 3001
}

@test "threads that keep reading their CPU clock" {
    both 'exit 0' ./threads read_cpu_clocks
    assert_near "$(milliseconds ';timing_thread(;|$)')" 240 25% 'their time in ms'
}

@test "more threads than descriptors" {
    ulimit -n 128
    both 'exit 0' ./threads more_threads_than_descriptors
    worked crowd_thread 300 45%
}

@test "deferred cancellation" {
    both 'exit 0' ./threads cancel_deferred
    worked blocked_thread 80
    worked doomed_thread 100
}

@test "asynchronous cancellation" {
    both 'exit 0' ./threads cancel_asynchronous
    worked 'main;cancel_asynchronous' 100
}

@test "detached threads alive at exit" {
    both 'exit 0' ./threads detached_at_exit
    worked blocked_thread 80
    worked lingering_thread 120
}

@test "the main thread leaves first" {
    both 'exit 0' ./threads main_thread_leaves
    worked 'main;main_thread_leaves' 60
    worked last_thread 150
}

@test "work in a thread key's destructor" {
    both 'exit 0' ./threads key_destructor
    worked thread_with_key 60
    worked slow_destructor 100
}

@test "C11 threads" {
    both 'exit 0' ./threads c11_threads
    worked 'main;c11_threads;(.*;)?c11_thread' 150
}

@test "small thread stacks, nearly full" {
    both 'exit 0' ./stacks small_thread_stacks
    worked 'cramped_thread;work_near' 200
}

@test "a small alternate signal stack" {
    both 'exit 0' ./stacks small_signal_stack
    worked 'main;small_signal_stack' 120
    worked 'main;small_signal_stack;.*;slow_handler' 100
}

@test "SA_ONSTACK with no alternate stack" {
    both 'exit 0' ./stacks onstack_without_a_stack
    worked 'main;onstack_without_a_stack;.*;roomy_handler' 150
}

@test "a program that survives its stack's overflow" {
    both 'exit 0' ./stacks survives_overflow
    worked 'main;survives_overflow' 150
}

@test "a stack 10,000 deep" {
    both 'exit 0' ./stacks deep_stack
    worked 'main;deep_stack;descend;descend_again;.*;descend' 200
}

@test "direct recursion 10,000 deep" {
    both 'exit 0' ./stacks deep_recursion
    worked 'main;deep_recursion;recurse' 200
}

@test "fibers" {
    both 'exit 0' ./stacks switch_fibers
    worked light_fiber 100
    worked heavy_fiber 200
    worked 'main;switch_fibers' 50
}

@test "longjmp" {
    LEAPING_SHARE=8 both 'exit 0' ./stacks long_jumps
    worked 'main;long_jumps' 100
}

@test "siglongjmp out of a handler" {
    both 'exit 0' ./stacks jumps_from_handler
    worked 'main;jumps_from_handler' 100
}

@test "a rate that would starve the program backs off, with the weights right" {
    # shellcheck disable=SC2034
    MEASURED=(hpcrun -o m -e CPUTIME@f50000) METRIC=cputime
    both 'exit 0' ./stacks starved_by_samples
    worked 'main;starved_by_samples;shallow_part' 200
    assert_between "$(tail -n 1 measured.end)" 0 "3 * $(tail -n 1 bare.end)" 'the CPU time'
    assert_between "$(quality db backoffs)" 1 1e9 'the number of back-offs'
    hpcview report db | grep -iE 'lowered|back(ed)?.?off'
}
