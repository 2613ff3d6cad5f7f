# SPDX-License-Identifier: BSD-3-Clause
# The hpcstruct command: debug files, the cache, damaged input, and its options.
# shellcheck disable=SC2154 # run sets $stderr

bats_require_minimum_version 1.5.0
load helpers
load hpcstruct

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build nests.c
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/app" .
    export PLUMBLINE_DEBUG_DIR=$PWD/debug
}

build_id() {
    readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

split_debug() {
    objcopy --only-keep-debug app app.debug
    objcopy --strip-all "$@" app
}

# refused MESSAGE ARGUMENT...
refused() {
    assert_refused 1 "$1" hpcstruct "${@:2}"
}

@test "the file is named after the binary, is valid, and the next command is named" {
    mv app 'my app & <é>'
    run -0 --separate-stderr hpcstruct "$PWD/my app & <é>"
    assert_equal "$output" ''
    assert_equal "${stderr##*$'\n'}" "hpcstruct: next: hpcprof -S 'my app & <é>.hpcstruct' MEASUREMENTS"
    xmllint --noout --valid ./*.hpcstruct
    assert_equal "$(xmllint --xpath 'string(//LM/@n)' ./*.hpcstruct)" "$(realpath 'my app & <é>')"
    assert_contains "$(cat ./*.hpcstruct)" "<?plumbline build-id=\"$(build_id 'my app & <é>')\"?>"
}

@test "HPCToolkit's options are accepted" {
    hpcstruct app
    hpcstruct --jobs=2 --psize 1 --gpucfg NO -s 32M -I . -R a=b --jobs-parse 2 -v 2 --noc -oother app
    cmp app.hpcstruct other
    hpcstruct --pretty-print -o - app | sed 's/^ *<\([^!]\)/<\1/' | cmp - other
}

@test "bad input is refused by name, and nothing is overwritten" {
    echo text >notes
    mkdir empty
    compile "$PROGRAMS/nests.c" -c -o nests.o
    refused 'name one binary'
    refused 'missing: No such file' missing
    refused 'notes: not an ELF program' notes
    refused 'must be linked first' nests.o
    refused empty empty
    refused '-o is for one binary' -o file empty
    refused "not 'many'" -j many app
    refused 'option --bogus' --bogus app
    refused 'not both' -c cache --nocache app
    refused 'cannot write missing/file' -o missing/file app
    refused 'No space left' -o /dev/full app
    refused 'app is a binary' -o app app
    cmp app "$BATS_FILE_TMPDIR/app"
}

@test "a write that fails leaves the old file and nothing else" {
    mkdir out
    echo old >out/file
    run ! bash -c 'ulimit -c 0 -f 1; hpcstruct --nocache -o out/file app'
    assert_equal "$(ls -A out) $(<out/file)" 'file old'
}

@test "a debug file is found by link, with or without a build id" {
    for flag in -Wl,--build-id -Wl,--build-id=none; do
        build nests.c $flag
        split_debug --add-gnu-debuglink app.debug
        assert_nests
        mkdir -p .debug && mv app.debug .debug
        assert_nests
    done
}

@test "a link that has the binary's own name leads past the binary" {
    mkdir .debug
    objcopy --only-keep-debug app .debug/app
    objcopy --strip-debug --add-gnu-debuglink .debug/app app
    assert_nests
}

@test "a debug file is found by build id, even after the cache has done without it" {
    split_debug
    assert_count "$(outline app)" around 0
    id=$(build_id app)
    install -D app.debug "debug/.build-id/${id:0:2}/${id:2}.debug"
    assert_nests
}

@test "a debug file is fetched from a configured debuginfod" {
    split_debug
    install -D app.debug "server/buildid/$(build_id app)/debuginfo"
    DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/fetched assert_nests
}

@test "a stale debug file supplies no names" {
    for flag in -Wl,--build-id -Wl,--build-id=none; do
        build nests.c $flag
        split_debug --add-gnu-debuglink app.debug
        compile "$PROGRAMS/nests.c" $flag -Daround=renamed -o other
        objcopy --only-keep-debug other app.debug
        assert_count "$(outline app)" 'around|renamed' 0
        assert_contains "$(<messages)" 'app.debug, which is damaged or belongs to another build'
    done
}

@test "dwz's shared file is read, and is missed aloud" {
    compile "$PROGRAMS/nests.c" -O1 -o other
    dwz -m shared.debug app other
    assert_nests
    rm shared.debug
    assert_scopes "$(outline app)" 'a > loop@a_loop'
    assert_contains "$(<messages)" 'shared.debug is missing'
    strip --strip-debug --keep-section .gnu_debugaltlink app
    outline app >/dev/null
    assert_count "$(<messages)" warning 0
}

@test "a missing .dwo file is reported each time, and costs only the inlining" {
    build nests.c -gsplit-dwarf
    mkdir away && mv ./*.dwo away
    for _ in 1 2; do
        assert_scopes "$(outline app)" 'around > loop@rows > loop@columns'
        assert_contains "$(<messages)" .dwo
    done
    mv away/* .
    assert_nests
}

@test "a .dwo file of a later build is refused, though its id is the same" {
    for compiler in gcc clang; do
        for body in 'sink = 1;' 'sink = 1; sink = 2; sink = 3;'; do
            echo "volatile int sink; static inline void set(void) { $body }
                int main(void) { sink++; set(); return sink; }" >edited.c
            "$compiler" -O2 -g -gsplit-dwarf -c edited.c
            mv app before
            "$compiler" edited.o -o app
        done
        assert_scopes "$(outline app)" 'main > set'
        assert_count "$(outline before)" set 0
        assert_contains "$(<messages)" 'edited.dwo are missing or from another build'
    done
}

@test "what hpcstruct leaves among the measurements outlasts a debug file" {
    compile view_split.c -o app
    split_debug --add-gnu-debuglink app.debug
    hpcrun -o m ./app
    hpcstruct m
    hpcprof -o before m
    cp "$BATS_FILE_TMPDIR/app" app.debug
    run -0 hpcprof -o after m
    assert_count "$output" app.debug 0
    assert_equal "$(folded after | sort)" "$(folded before | sort)"
}

@test "the cache is used, and a damaged or unwritable one changes nothing" {
    hpcstruct --nocache -o expected app
    [[ ! -e $XDG_CACHE_HOME ]]
    seq 4 | xargs -P 4 -I {} hpcstruct -o racing{} app
    entry=$(find "$XDG_CACHE_HOME/plumbline" -type f)
    inode=$(stat -c %i "$entry")
    hpcstruct -o hit app
    assert_equal "$(stat -c %i "$entry")" "$inode" 'the entry after a hit'
    sed -i s/around/abound/ "$entry"
    hpcstruct -o altered app
    truncate -s 100 "$entry"
    hpcstruct -o short app
    hpcstruct -c app/below-a-file -o unwritable app
    for file in racing? hit altered short unwritable; do
        cmp expected "$file"
    done
}

@test "a damaged binary gives an error or partial names" {
    head -c -2000 app >short
    assert_count "$(outline short)" around 0
    assert_contains "$(<messages)" 'cut short'
    python3 - <<'PYTHON'
import random
random.seed(1)
for number in range(60):
    data = bytearray(open("app", "rb").read())
    for _ in range(1 + number):
        data[random.randrange(len(data))] = random.choice([0, 255, random.randrange(256)])
    open(f"damaged{number}", "wb").write(data)
PYTHON
    for file in damaged*; do
        run timeout 20 hpcstruct --nocache -o - "$file"
        assert_between "$status" 0 1 "the status for $file"
    done
}

@test "each binary of a measurements directory gets a file, even under one base name" {
    mkdir one two
    compile view_split.c -o one/work
    compile view_split.c -O1 -o two/work
    hpcrun -o m one/work
    hpcrun -o m two/work
    rm -r one two
    run -0 --separate-stderr hpcstruct m/
    assert_equal "${stderr##*$'\n'}" 'hpcstruct: next: hpcprof m/'
    assert_equal "$(grep -l ' n="main"' m/structs/work-*.hpcstruct | wc -l)" 2
    assert_equal "$(find "$XDG_CACHE_HOME" -type f | wc -l)" "$(find m/structs -type f | wc -l)" \
        'the number of cache entries'
}
