# SPDX-License-Identifier: BSD-3-Clause
# Programs that break profilers: signals, descriptors, the environment, allocators and
# constructors. See driver.bash.

load driver

setup_file() {
    build_common
    build_cases signals.c -frounding-math
    build_cases surroundings.c
    build_cases allocator.c
    build constructors.c -DIN_LIBRARY -shared -fPIC -o libearly.so -lrough
    build_cases constructors.c -Wl,--no-as-needed -learly
}

# What carry_on() in surroundings.c does.
carried_on() {
    worked 'main;.*;carry_on' 60
    worked new_thread 60
    worked 'main;.*;carry_on;plugin_run;first_work' 60
}

# allocates_with LIBRARY COMMAND...
allocates_with() {
    both 'exit 0' "${@:2}" allocate
    assert_contains "$(<bare.out)" "$1"
    worked 'main;allocate;(.*;)?allocating_thread' 120
}

@test "every signal blocked" {
    both 'exit 0' ./signals block_all
    worked 'main;block_all' 80
    worked masked_thread 160
}

@test "every signal blocked by a raw system call" {
    both 'exit 0' ./signals block_by_system_call
    worked 'main;block_by_system_call;afterwards' 100
    assert_between "$(milliseconds ';syscall$')" 0 20 'the ms on the call that unblocked'
}

@test "every signal ignored, then reset" {
    both 'exit 0' ./signals reset_all
    worked 'main;reset_all' 210
}

@test "a handler for every signal" {
    both 'exit 0' ./signals handle_all
    worked 'main;handle_all' 200
}

@test "the program's own SIGURG waits while it is blocked" {
    both 'exit 0' ./signals blocked_signal_waits
    worked 'main;blocked_signal_waits' 150
}

@test "a program that owns SIGPROF" {
    both 'exit 0' ./signals own_sigprof
    worked 'main;own_sigprof' 200
}

@test "a program that owns SIGSEGV" {
    both 'exit 0' ./signals own_sigsegv
    worked 'main;own_sigsegv' 100
}

@test "work in a handler that blocks every signal" {
    both 'exit 0' ./signals handler_blocks_all
    worked 'main;handler_blocks_all;.*;slow_handler' 150
}

@test "sigwait, signalfd and sigpending see no stray signal" {
    both 'exit 0' ./signals waits_for_any_signal
    worked 'main;waits_for_any_signal' 155
}

@test "no sleep, poll, select or read is cut short" {
    both 'exit 0' ./signals sleeps_run_out
    worked busy_neighbour 150
}

@test "errno is untouched" {
    both 'exit 0' ./signals errno_untouched
    worked 'main;errno_untouched' 205
}

@test "floating-point state is untouched, with every trap on" {
    both 'exit 0' ./signals floating_point_untouched
    worked 'main;floating_point_untouched' 60
    worked busy_neighbour 150
}

@test "every descriptor closed" {
    both 'exit 0' ./surroundings close_every_descriptor
    worked 'main;close_every_descriptor' 120
    carried_on
}

@test "dup2 over every descriptor" {
    both 'exit 0' ./surroundings dup2_over_every_descriptor
    [[ ! -s precious ]]
    worked 'main;dup2_over_every_descriptor' 60
    carried_on
}

@test "the standard streams closed" {
    both 'exit 0' ./surroundings close_standard_streams
    carried_on
}

@test "chdir, with a relative measurements directory" {
    both 'exit 0' ./surroundings change_directory
    worked 'main;change_directory' 60
    carried_on
}

@test "the environment cleared and overwritten" {
    both 'exit 0' ./surroundings clear_environment
    worked 'main;clear_environment' 60
    carried_on
}

@test "unshare" {
    unshare --user --mount --pid --fork true || skip 'this machine forbids user namespaces'
    both 'exit 0' ./surroundings new_namespaces
    worked 'main;new_namespaces' 60
    carried_on
}

@test "perf forbidden" {
    both 'exit 0' ./surroundings forbid_perf HPCRUN ./surroundings ordinary_work
    worked 'main;ordinary_work' 60
    carried_on
    assert_equal "$(quality db threads_tick_only)" 2
}

@test "the C library's malloc" {
    allocates_with libc.so ./allocator
}

# bats test_tags=system-allocator
@test "jemalloc, linked" {
    build_cases allocator.c -o with-jemalloc -l:libjemalloc.so.2
    allocates_with libjemalloc ./with-jemalloc
}

# bats test_tags=system-allocator
@test "jemalloc, preloaded, with its background threads" {
    allocates_with libjemalloc \
        env LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=background_thread:true HPCRUN ./allocator
}

# bats test_tags=system-allocator
@test "tcmalloc, linked" {
    build_cases allocator.c -o with-tcmalloc -l:libtcmalloc_minimal.so.4
    allocates_with libtcmalloc ./with-tcmalloc
}

# bats test_tags=system-allocator
@test "tcmalloc, preloaded" {
    allocates_with libtcmalloc env LD_PRELOAD=libtcmalloc_minimal.so.4 HPCRUN ./allocator
}

@test "work before and after main" {
    both 'exit 0' ./constructors nothing_in_main
    worked library_constructor 100
    worked early_thread 60
    worked program_constructor 60
    worked exit_handler 60
    worked library_destructor 100
}
