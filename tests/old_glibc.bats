# SPDX-License-Identifier: BSD-3-Clause
# The measuring side, built by clang against glibc 2.28, and a program measured on that library.
# tests/release does the same with gcc, and runs the rough suite there.

bats_require_minimum_version 1.5.0
load helpers
load setup
load old_glibc

# shellcheck disable=SC2034
BATS_TEST_TIMEOUT=600

@test "clang builds hpcrun for glibc 2.28, where it measures constructors, threads, memory and I/O" {
    need_x86_64 'the old library is fetched for x86-64 only'
    [[ $PLUMBLINE_BUILD != *[[:space:]:,]* ]] || skip "the loader cannot take the build folder's name"
    command -v micromamba >/dev/null || skip 'micromamba, which fetches the old library, is missing'
    fetch_old_glibc || skip 'the old library could not be fetched from conda-forge'
    build_for_old_glibc clang
    PATH=$PLUMBLINE_BUILD/old-clang/install/bin:$PATH
    cd "$BATS_TEST_TMPDIR"
    CC=$OLD/bin/on-old-gcc compile old_glibc.c -DIN_LIBRARY -shared -fPIC -o libearly.so
    CC=$OLD/bin/on-old-gcc compile old_glibc.c -D_GNU_SOURCE -Wl,--no-as-needed "$PWD/libearly.so" -lgomp
    echo true >script
    chmod +x script
    assert_equal "$(./old_glibc ./script)" '1 1 1'

    run -0 --separate-stderr hpcrun -o m -e CPUTIME -e REALTIME -e MEMLEAK -e IO -e PTHREAD_WAIT \
        ./old_glibc ./script
    assert_equal "$output" '1 1 1'
    # shellcheck disable=SC2154
    assert_equal "$stderr" 'hpcrun: measuring; afterwards, run: hpcview report m'
    local stacks
    stacks=$(folded m)
    assert_contains $'\n'"$stacks" $'\nmain;burn'
    assert_contains "$stacks" 'library_constructor;burn'
    assert_contains "$stacks" 'early_thread;burn'
    assert_contains "$(folded m --metric leaked)" 'main 1000000'
    assert_equal "$(folded m --metric io_written | folded_sum '')" 6
}
