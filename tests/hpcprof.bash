# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Shared by hpcprof's tests.

# build_app [FLAG...]: ./app and ./libwork.so, from copies of their sources in ./code. Half of the
# time is in app's in_program, and half in the library's in_library.
build_app() {
    mkdir -p code
    cp -p "$TESTS/programs/prof_work.c" "$TESTS/programs/work.h" code
    compile "$PWD/code/prof_work.c" -DLIBRARY_ONLY -shared -fPIC -o libwork.so "$@"
    compile "$PWD/code/prof_work.c" -L. -lwork "-Wl,-rpath,$PWD" -o app "$@"
}

# measure DIRECTORY COMMAND...
measure() {
    hpcrun -o "$1" -e CPUTIME@f1000 "${@:2}"
}

# total DATABASE: seconds of CPU time.
total() {
    query "$1" 'SELECT total(exclusive) FROM function_cost'
}

# notes DATABASE NAME: the texts of those quality rows.
notes() {
    query "$1" "SELECT value FROM quality WHERE name = '$2'"
}

# assert_named DATABASE FUNCTION: it has about half of the time.
assert_named() {
    assert_between "$(share "$1" ";$2(;|$)")" 35 65 "the share of $2"
}

# assert_xml_is_right DATABASE
assert_xml_is_right() {
    python3 -B "$TESTS/tools/xmlcheck" "$1"
}

# No staging directory is left in the current one.
assert_tidy() {
    assert_equal "$(find . -name '.hpcprof-*')" '' 'what is left behind'
}

# After SIGKILL, a child removes it.
await_tidy() {
    while compgen -G '.hpcprof-*' >/dev/null; do sleep 0.02; done
}

# Waits until some process has been read, and so the staging directory is guarded.
await_staging() {
    until compgen -G '.hpcprof-*/notes.*' >/dev/null; do sleep 0.02; done
}

# make_full_pipe: ./pipe, which holds up whoever writes a message to it, until the test ends.
make_full_pipe() {
    mkfifo pipe
    # shellcheck disable=SC2034
    exec {pipe_fd}<>pipe
    dd if=/dev/zero of=pipe bs=1 oflag=nonblock 2>/dev/null || true
}
