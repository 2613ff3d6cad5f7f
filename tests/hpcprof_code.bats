# SPDX-License-Identifier: BSD-3-Clause
# What hpcprof makes of binaries and sources that have moved, changed or broken since the run.

bats_require_minimum_version 1.5.0
load helpers
load hpcprof

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Without its kept copy, a binary is found as a system library is.
forget_copies() {
    rm m/binaries/*libwork*
}

build_other_library() {
    compile "$PWD/code/prof_work.c" -DLIBRARY_ONLY -DLIBRARY=impostor -shared -fPIC -o libwork.so "$@"
}

# assert_library_unnamed QUALITY_NAME: only the library has lost its names, and it has a warning.
assert_library_unnamed() {
    run -0 hpcprof -q -O db m
    assert_contains "$output" 'the frames in libwork.so have no names'
    assert_equal "$(notes db "$1")" "$PWD/libwork.so"
    assert_named db in_program
    assert_named db '<unknown procedure> 0x[0-9a-f]+ \[libwork.so\]'
    run -1 grep -q 'impostor\|in_library' db/experiment.xml
    assert_xml_is_right db
}

@test "rebuilding or removing the program after the run changes nothing" {
    build_app
    measure m ./app
    hpcprof -o before m
    build_other_library -O0
    rm app
    hpcprof --nocache -o after m
    diff -r before after
}

@test "a changed library never supplies names, with a build id or without" {
    local flag
    for flag in -Wl,--build-id -Wl,--build-id=none; do
        rm -rf m
        build_app $flag
        measure m ./app
        forget_copies
        hpcprof --nocache -O db m
        assert_named db in_library
        build_other_library $flag
        assert_library_unnamed module_changed
    done
}

@test "a damaged binary costs only its own names" {
    build_app
    measure m ./app
    truncate -s 100 m/binaries/*libwork*
    assert_library_unnamed module_damaged
}

@test "a moved binary is found with -R" {
    build_app
    measure m ./app
    forget_copies
    mkdir 'new=home'
    mv libwork.so 'new=home'
    assert_library_unnamed module_missing
    hpcprof -O db -R /nowhere=/else -R "${PWD%/*}/*/=$PWD/new\\=home/" m
    assert_named db in_library
}

@test "what hpcstruct left among the measurements stands in for a missing binary" {
    build_app
    measure m ./app
    hpcstruct --nocache m
    forget_copies
    rm libwork.so
    hpcprof -o db m
    assert_named db in_library
}

@test "-S is used, unless it describes another build" {
    build_app
    measure m ./app
    hpcstruct -o right.hpcstruct libwork.so
    sed -i s/in_library/renamed/ right.hpcstruct
    hpcprof -O db -S right.hpcstruct m
    assert_named db renamed

    build_other_library
    hpcstruct -o wrong.hpcstruct libwork.so
    run -0 hpcprof -O db -S wrong.hpcstruct m
    assert_contains "$output" 'not using wrong.hpcstruct'
    assert_named db in_library
}

@test "stripped code has main, and functions named by address" {
    build_app -s
    measure m ./app
    hpcprof -o db m
    assert_between "$(share db '^main;<unknown procedure> 0x[0-9a-f]+ \[app\]')" 90 100
    grep -q 'n="in_library \[libwork.so\]"' db/experiment.xml
    grep -q 'n="&lt;unknown file&gt; \[app\]"' db/experiment.xml
    assert_xml_is_right db
}

@test "one binary under two paths is one module" {
    build_app
    mkdir other
    cp app other/twin
    measure m bash -c './app; other/twin; exit'
    hpcprof -o db m
    assert_equal "$(query db "SELECT count(*) FROM context WHERE name = 'in_program'")" 1
}

@test "sources are copied, and moved ones are found with -I and -R" {
    build_app
    measure m ./app
    hpcprof -o db m
    cmp code/work.h "db/src$PWD/code/work.h"
    grep -qF "n=\"./src$PWD/code/work.h\"" db/experiment.xml

    mkdir -p 'tree/é b'
    mv code 'tree/é b/code'
    run -0 hpcprof -O db m
    assert_contains "$output" 'source not found; if it has moved, give -I'
    grep -qF "n=\"$PWD/code/work.h\"" db/experiment.xml
    local option
    for option in '-Itree/é b/code/' '-Itree/é b' -Itree/+ "-R$PWD/code=tree/é b/code"; do
        hpcprof -O db "$option" m
        cmp "$TESTS/programs/work.h" "db/src$PWD/tree/é b/code/work.h"
        assert_equal "$(notes db source_changed)" ''
        assert_xml_is_right db
    done
}

@test "-I DIR/+ does not guess between two files of one name" {
    build_app
    measure m ./app
    mkdir -p tree/a tree/b
    mv code/work.h tree/a
    echo other >tree/b/work.h
    hpcprof -o db -I tree/+ m
    assert_equal "$(find db -name work.h)" ''
}

@test "a source file that changed after the build is flagged, and not passed off" {
    build_app
    measure m ./app
    cp -rp code saved
    sed -i '1i /* a new line */' code/work.h
    run -0 hpcprof -q -o db -I code m
    assert_contains "$output" 'work.h: changed since the build'
    assert_equal "$(notes db source_changed)" "$PWD/code/work.h"
    assert_equal "$(find db/src -type f -printf '%f\n')" prof_work.c
    grep -qF 'work.h [changed since the build]"' db/experiment.xml
    assert_xml_is_right db

    hpcprof -O db -I saved m
    cmp saved/work.h "db/src$PWD/saved/work.h"
    assert_equal "$(notes db source_changed)" ''

    touch saved/work.h # as a fresh checkout would be
    run -0 hpcprof -O db -I saved m
    assert_contains "$output" 'newer than the binary'
    cmp saved/work.h "db/src$PWD/saved/work.h"
    assert_equal "$(notes db source_changed)" "$PWD/code/work.h"
}
