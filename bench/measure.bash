# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What a row of bench/run is written with. A row runs in a folder of its own. It defines functions
# that each run something once and print one number, and gives them to `ratio` or `at_most`.

# shellcheck source=tests/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../tests/helpers.bash"

# program SOURCE [FLAG...]: builds bench/programs/SOURCE.
program() {
    compile "$TOP/bench/programs/$1" -D_GNU_SOURCE -fno-optimize-sibling-calls "${@:2}"
}

# quietly COMMAND...: drops its results and adds its messages to ./log.
quietly() {
    "$@" >/dev/null 2>>log </dev/null
}

# milliseconds COMMAND...: its elapsed time.
milliseconds() {
    local start=$EPOCHREALTIME
    quietly "$@"
    calc "1000 * ($EPOCHREALTIME - $start)"
}

# peak_mb COMMAND...: its peak resident memory.
peak_mb() {
    quietly /usr/bin/time -o peak -f %M "$@"
    calc "$(<peak) / 1024"
}

# spread NUMBER...: the median, the lowest and the highest.
spread() {
    printf '%s\n' "$@" | sort -g |
        awk '{ at[NR] = $1 } END { print (at[int((NR + 1) / 2)] + at[int(NR / 2) + 1]) / 2, at[1], $1 }'
}

median() {
    spread "$@" | cut -d ' ' -f 1
}

table_line() {
    printf '%-42s %9s %15s %9s %-6s  %s\n' "$@"
}

# verdict TITLE TARGET UNIT NOTE FIGURE...: with no target, the row shows a floor beneath another.
verdict() {
    local figure middle low high outcome=MISSED
    for figure in "${@:5}"; do # awk would take a word, or nothing, for 0
        [[ $figure =~ ^\ *-?[0-9.] ]] || fail "$1: '$figure' is no figure" || return
    done
    read -r middle low high < <(spread "${@:5}")
    [[ -n $2 ]] || outcome=floor
    [[ -z $2 || $(calc "$middle <= $2") == 0 ]] || outcome=met
    table_line "$1" "$(printf %.4g "$middle")$3" "$(printf '%.3g to %.3g' "$low" "$high")" "${2:+$2$3}" \
        "$outcome" "$4"
}

# ratio TITLE TARGET ROUNDS UNIT OURS YARDSTICK: after one round that only warms the page cache.
ratio() {
    local round ours=() theirs=() ratios=()
    "$5" >/dev/null
    "$6" >/dev/null
    for ((round = 0; round < ${ROUNDS:-$3}; round++)); do
        ours+=("$("$5")")
        theirs+=("$("$6")")
        ratios+=("$(calc "${ours[-1]} / ${theirs[-1]}")")
    done
    verdict "$1" "$2" x "$(printf '%.5g / %.5g %s (%s)' "$(median "${ours[@]}")" \
        "$(median "${theirs[@]}")" "$4" "${6//_/ }")" "${ratios[@]}"
}

# in_turns COUNT COMMAND YARDSTICK: their median ratio and medians; see bench/programs/turns.c.
in_turns() {
    [[ -x turns ]] || program turns.c
    rm -rf m
    ./turns "$@" 2>>log
}

# ratio_in_turns TITLE TARGET ROUNDS UNIT COUNT COMMAND YARDSTICK: each round has new processes.
ratio_in_turns() {
    local round result figures ours=() theirs=() ratios=()
    for ((round = 0; round < ${ROUNDS:-$3}; round++)); do
        result=$(in_turns "${@:5}")
        read -ra figures <<<"$result"
        ratios+=("${figures[0]}") ours+=("${figures[1]}") theirs+=("${figures[2]}")
    done
    verdict "$1" "$2" x "$(printf '%.5g / %.5g %s (unmeasured)' "$(median "${ours[@]}")" \
        "$(median "${theirs[@]}")" "$4")" "${ratios[@]}"
}

# at_most TITLE TARGET ROUNDS UNIT COMMAND...: for sizes, which need no yardstick.
at_most() {
    local round figures=()
    for ((round = 0; round < ${ROUNDS:-$3}; round++)); do
        figures+=("$("${@:5}")")
    done
    verdict "$1" "$2" " $4" '' "${figures[@]}"
}

# lammps_input STEPS: ./in.melt, the melt example with that many steps.
lammps_input() {
    sed -E "s/^run.*/run $1/" /usr/share/lammps/examples/melt/in.melt >in.melt
}
