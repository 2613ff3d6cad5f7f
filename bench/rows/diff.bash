# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# How often hpcview diff is wrong about real runs. The program is paced by its CPU clock, so that its
# neighbours do not change it, and its step is as long as the default period, which is the worst case
# for sampling. Each run is in many comparisons, so one odd run moves a rate by several points.

program steady.c
runs=${ROUNDS:-12}

# measure NAME EVENT ARGUMENT...
measure() {
    quietly hpcrun -o "$1-m" -e "$2" ./steady "${@:3}"
    quietly hpcprof -o "$1" "$1-m"
}

# compare ARGUMENT...: as JSON, whether or not the gate failed.
compare() {
    hpcview diff "$@" --format json 2>>log || (($? == 1))
}

all_pairs() {
    local old new
    for ((old = 0; old < runs; old++)); do
        for ((new = old + 1; new < runs; new++)); do
            compare "$1$old" "$1$new"
        done
    done
}

threes() {
    local first step at sides=(old new) words
    for ((first = 0; first < runs; first++)); do
        for ((step = 1; 5 * step < runs; step++)); do
            words=()
            for ((at = 0; at < 6; at++)); do
                words+=("--${sides[at % 2]}" "$1$(((first + at * step) % runs))")
            done
            compare "${words[@]}"
        done
    done
}

# The phase that was slowed is in the new run's name.
regressions() {
    local old new
    for ((old = 0; old < runs; old++)); do
        for new in slowed-phase?; do
            compare "fast$old" "$new" --fail-above 5
        done
    done
}

# rate TITLE CONDITION COMMAND...: the percentage of its comparisons that meet jq's condition.
rate() {
    local wrong all
    "${@:3}" >comparisons
    read -r wrong all < <(jq -rs "\"\(map(select($2)) | length) \(length)\"" comparisons)
    verdict "$1" 5 % "$wrong of $all" "$(calc "100 * $wrong / $all")"
}

for ((run = 0; run < runs; run++)); do
    measure "usual$run" CPUTIME 240 5000
    measure "fast$run" CPUTIME@f2000 240 5000
done
for phase in 0 1 2 3 4 5 6; do
    measure "slowed-phase$phase" CPUTIME@f2000 240 5000 $phase
done

alarm='any(.total, .functions[]; .verdict == "grew" or .verdict == "shrank")'
miss='(.failed | not) or
    (.new.runs[0] | sub(".*-"; "")) != first((.functions[] | select(.verdict == "grew").name), "none")'
rate 'false alarms, pairs of 1.2 s at 200 Hz' "$alarm" all_pairs usual
rate '  pairs of 1.2 s at 2 kHz' "$alarm" all_pairs fast
((runs < 6)) || rate '  three a side, 1.2 s at 2 kHz' "$alarm" threes fast
rate '10% regressions missed, 1.2 s at 2 kHz' "$miss" regressions
