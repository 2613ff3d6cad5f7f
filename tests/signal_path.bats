# SPDX-License-Identifier: BSD-3-Clause
# The build's check of what the runtime's signal handlers can reach.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cat >safe.c <<'END'
__attribute__((noinline)) static void helper(void) { __asm__ volatile(""); }
void on_signal(void) { helper(); }
END
    cat >unsafe.c <<'END'
#include <stdio.h>
__attribute__((noinline)) static void helper(void) { puts("unsafe"); }
void elsewhere(void) { helper(); }
END
    gcc -O2 -shared -fPIC safe.c unsafe.c -o library.so
    printf '%s\n' 'hook on_signal elsewhere' 'handler on_signal' 'safe __cxa_finalize' \
        'outside frame_dummy __do_global_dtors_aux' >reviewed.txt
}

@test "static functions of one name are told apart" {
    python3 "$TESTS/tools/signal_path.py" library.so reviewed.txt
}

@test "an unsafe call is found, with the way to it" {
    echo 'handler elsewhere' >>reviewed.txt
    run -1 python3 "$TESTS/tools/signal_path.py" library.so reviewed.txt
    assert_equal "$output" 'library.so: not on the list of signal-safe functions: elsewhere > helper > puts'
}
