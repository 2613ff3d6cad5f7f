# SPDX-License-Identifier: BSD-3-Clause
# The cases of the other files that need nothing but their own program, on AArch64 with signed return
# addresses. One boot of the guest runs them all, bare and measured; the results are judged here.

load driver
load ../guest/guest

# Emulation is slow on a busy machine.
# shellcheck disable=SC2034
BATS_TEST_TIMEOUT=600

# Starting a program takes the slowed guest a good while.
export ROUGH_CPU=aarch64 UNSEEN_MS=250 LEAPING_SHARE

# What the driver calls to build, to run and to merge.
build() {
    # shellcheck disable=SC2016
    guest_compile "$ROUGH/$1" -D_GNU_SOURCE -fno-optimize-sibling-calls -Wl,-z,now "${@:2}" \
        -mbranch-protection=standard -L. -Wl,-rpath,'$ORIGIN'
}

observe() {
    :
}

read_profile() {
    guest_hpcprof --force -o db m 2>hpcprof.err
    folded db --metric "$METRIC" >profile.folded 2>>hpcprof.err
}

setup_file() {
    build_common
}

# cases_of PROGRAM: lines of "ENDING CODE CASE [ARGUMENT]", as the other files run them.
cases_of() {
    sed -nE "s/^ *([A-Z_]+=[0-9]+ )?both '(exit [0-9]+)' \.\/$1 ([a-z0-9_ ]+)$/\2 \3/p" \
        "$ROUGH"/{programs,process-state}.bats
    [[ $1 != ending ]] ||
        sed -nE 's/^ *dies_of ([A-Z]+ [a-z_]+)$/signal \1/p; s/^ *exits_with /exit /p' \
            "$ROUGH/endings.bats" | sort -u
}

# passes_in_guest SOURCE [FLAG...]
passes_in_guest() {
    local program=${1%.*} how code words failed=
    build_cases "$@"
    cases_of "$program" >cases
    assert_between "$(wc -l <cases)" 5 100 'the number of cases'
    cat >run-cases <<END
ulimit -n 1024
mkdir results
while read -r _ _ words; do
    ./observe bare.end $HANG_SECONDS ./$program \$words >bare.out 2>bare.err </dev/null
    ./observe measured.end $HANG_SECONDS hpcrun -o m ${OPTIONS[*]} ./$program \$words \
        >measured.out 2>measured.err </dev/null
    mkdir "results/\$words"
    mv bare.* measured.* m "results/\$words"
done <cases
END
    # For root, hpcrun would name the kernel's frames, which takes the slowed guest a second.
    guest_run --slow --cpu "$GUEST_SIGNING_CPU" ./* <<<"chown -R user .; su user -c 'sh -e run-cases'"
    while read -r how code words; do
        LEAPING_SHARE=$(sed -nE "s/.*LEAPING_SHARE=([0-9]+) .* $words$/\1/p" "$ROUGH/programs.bats")
        # Not in a condition, where a step that failed would not end the case.
        (cd "results/$words" && both "$how $code") &
        wait $! || failed+=" '$words'"
    done <cases
    assert_equal "$failed" '' 'the list of cases that failed'
}

only_on_request() {
    [[ ${ROUGH_GUEST_ALL:-} ]] || skip 'it is slow, and depends little on the CPU; set ROUGH_GUEST_ALL=1'
}

@test "the loader" {
    passes_in_guest loader.cc
}

@test "processes" {
    only_on_request
    passes_in_guest processes.c
}

@test "threads" {
    passes_in_guest threads.c
}

@test "stacks" {
    passes_in_guest stacks.c
}

@test "signals" {
    only_on_request
    passes_in_guest signals.c -frounding-math
}

@test "surroundings" {
    only_on_request
    passes_in_guest surroundings.c
}

@test "endings" {
    passes_in_guest ending.c
}
