# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The driver of the rough suite. A case runs its command twice with `both`, bare and measured, and
# then says what the profile must show. To repeat the suite under another sample source:
#     ROUGH_OPTIONS='-e REALTIME -e CPUTIME' tests/run tests/rough
# ROUGH_METRIC names the metric to check, which must be CPU time.

# shellcheck source=tests/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

ROUGH=$TESTS/rough
read -ra OPTIONS <<<"${ROUGH_OPTIONS:-}"
METRIC=${ROUGH_METRIC:-cputime}
HANG_SECONDS=40

# build SOURCE [FLAG...]: in setup_file. Every call keeps its frame, so that stacks are as written.
build() {
    # shellcheck disable=SC2016
    compile "$ROUGH/$1" -D_GNU_SOURCE -fno-optimize-sibling-calls -Wl,-z,now "${@:2}" \
        -L. -Wl,-rpath,'$ORIGIN'
}

# build_cases SOURCE [FLAG...]: a program of cases.
build_cases() {
    build "$1" main.o -rdynamic "${@:2}" -lrough -lm -ldl -lrt
}

# build_plugin FILE WORK FRAME: laid out so that on any CPU, one's code can take another's place.
build_plugin() {
    # shellcheck disable=SC2016
    build plugin.c -shared -fPIC -o "$1" -DWORK="$2" -DFRAME="$3" -fno-builtin -lrough -ldl \
        -falign-functions=128 -Wl,-z,separate-code,-z,max-page-size="$(getconf PAGESIZE)" \
        -Wl,--enable-new-dtags,-rpath,'$ORIGIN/hidden'
}

# Starts setup_file, with what all cases need.
build_common() {
    mkdir -p "$BATS_FILE_TMPDIR/programs/hidden"
    cd "$BATS_FILE_TMPDIR/programs" || return
    build rough.c -shared -fPIC -o librough.so
    build main.c -c -o main.o
    CC=gcc build observe.c "$ROUGH/rough.c" # on the system's C library, whichever the cases use
    build_plugin libfirst.so first_work 256
    build_plugin libsecond.so second_work 1024
    build_plugin hidden/libhidden.so hidden_work 256
}

# Each test has the programs in its own folder, and measures into ./m.
setup() {
    cp -al "$BATS_FILE_TMPDIR/programs" "$BATS_TEST_TMPDIR/run"
    cd "$BATS_TEST_TMPDIR/run" || return
    ulimit -n 1024
    MEASURED=(hpcrun -o m "${OPTIONS[@]}")
}

# Bats shows this only for a test that failed.
teardown() {
    [[ ${BATS_TEST_COMPLETED:-} ]] || {
        tail -n 15 ./*.end ./*.err | cut -c 1-200
        awk '{ print $NF, substr($0, length($0) > 150 ? length($0) - 150 : 1) }' profile.folded | sort -rn | head -n 12
    } 2>/dev/null || true
}

# observe NAME COMMAND...: leaves NAME.out, NAME.err and NAME.end. The word HPCRUN in the command
# stands for hpcrun and its options if NAME is "measured", and else for nothing. Without that word,
# hpcrun goes in front.
observe() {
    local name=$1 word command=()
    shift
    [[ " $* " == *" HPCRUN "* ]] || set -- HPCRUN "$@"
    for word; do
        if [[ $word != HPCRUN ]]; then
            command+=("$word")
        elif [[ $name == measured ]]; then
            command+=("${MEASURED[@]}")
        fi
    done
    [[ $name != measured || -z ${ROUGH_TALLY:-} ]] || echo >>"$ROUGH_TALLY"
    ./observe "$name.end" "$HANG_SECONDS" "${command[@]}" >"$name.out" 2>"$name.err" </dev/null
}

# ended_by ENDING NAME: ENDING is as observe.c writes it, such as "exit 0" or "signal TERM".
ended_by() {
    assert_equal "$(head -n 1 "$2.end")" "$1" "the end of the $2 run"
}

# unharmed ENDING COMMAND...
# Both runs end that way and print the same, but for $MESSAGES lines (1) from hpcrun. If some of the
# output differs between any two runs, $STABLE is a pattern for the parts that do not.
unharmed() {
    local name
    for name in bare measured; do
        observe "$name" "${@:2}"
        ended_by "$1" "$name"
        { cat "$name.out" && sed '/^hpcrun: /d; s/^/stderr: /' "$name.err"; } |
            { grep -aoE "${STABLE:-.+}" || [[ -z ${STABLE:-} ]]; } >"$name.stable" ||
            fail "nothing in the $name run's output matches $STABLE"
    done
    diff bare.stable measured.stable
    assert_between "$(grep -ac '^hpcrun: ' measured.err)" 0 "${MESSAGES:-1}" "hpcrun's line count"
}

# Merges ./m into ./db, and leaves its folded stacks in ./profile.folded.
read_profile() {
    hpcprof --force -o db m 2>hpcprof.err
    folded db --metric "$METRIC" >profile.folded
}

# milliseconds PATTERN: the time in the stacks that match.
milliseconds() {
    calc "$(folded_sum "$1" <profile.folded) / 1000"
}

# The profile holds the CPU time that the kernel counted. No profile can hold what is spent before
# the runtime starts and after it ends, nor the time of mpirun; $UNSEEN_MS (30) allows for that.
total_is_right() {
    local truth
    truth=$(calc "1000 * $(tail -n 1 measured.end)")
    assert_between "$(milliseconds '')" "0.92 * $truth - ${UNSEEN_MS:-30}" "1.05 * $truth + 10" \
        "the total in ms"
}

# At least 99.9% of the stacks are complete. A case with under 1,000 samples may have one that isn't.
# On AArch64, a throw or a longjmp overwrites the link register before it has finished, so a case
# that does little else gives $LEAPING_SHARE, the percentage that may be partial there.
stacks_are_complete() {
    local samples partial percent=0.1
    [[ ${ROUGH_CPU:-$(uname -m)} != aarch64 ]] || percent=${LEAPING_SHARE:-$percent}
    read -r samples partial < <(query db "SELECT total(iif(name = 'samples', value, 0)) || ' ' ||
        total(iif(name LIKE 'partial%', value, 0)) FROM quality")
    assert_between "$samples" 1 1e12 'the number of samples'
    assert_between "$partial" 0 "$samples * $percent < 100 ? 1 : $samples * $percent / 100" \
        "the number of partial stacks among $samples"
}

# both ENDING COMMAND...: all that every case must meet.
both() {
    unharmed "$@"
    read_profile
    total_is_right
    stacks_are_complete
}

# worked PATH MILLISECONDS [TOLERANCE]
# That much time is in burn() under the call path, an extended regular expression. The tolerance
# allows for a few samples at 200 Hz at each end of a stretch of work.
worked() {
    assert_near "$(milliseconds "(^|;)$1;burn(;|\$)")" "$2" "${3:-12 + 0.2 * $2}" \
        "the ms in $1;burn"
}

# processes_in FUNCTION: how many processes spent time there.
processes_in() {
    query db "SELECT count(DISTINCT upid) FROM cost JOIN context ON context.id = context_id
        JOIN thread USING (utid) WHERE context.name = '$1' AND inclusive > 0"
}

# The ranks in the profile, such as "0 1".
ranks() {
    query db 'SELECT rank FROM process WHERE rank IS NOT NULL ORDER BY rank' | xargs
}

# await_sleepers COUNT: until that many processes have called announce_and_sleep().
await_sleepers() {
    local deadline=$((SECONDS + HANG_SECONDS))
    until [[ -f asleep && $(wc -l <asleep) == "$1" ]]; do
        ((SECONDS < deadline)) || fail 'the program never got to its sleep' || return
        sleep 0.05
    done
}
