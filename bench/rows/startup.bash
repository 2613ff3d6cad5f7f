# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What measuring adds to the start and end of `true`, against what gperftools' profiler adds.

# Both sides and the bare runs go through env, so that its cost drops out.
twenty_runs() {
    local run
    for ((run = 0; run < 20; run++)); do
        env "${@/RUN/$run}" /bin/true
    done
}

added() {
    local with without
    rm -rf out-*
    with=$(milliseconds twenty_runs "$@")
    without=$(milliseconds twenty_runs)
    calc "($with - $without) / 20"
}

measured() {
    added hpcrun -o out-RUN
}

gperftools() {
    added LD_PRELOAD=libprofiler.so.0 CPUPROFILE=out-RUN
    [[ -s out-0 ]]
}

ratio 'start and end of true' 1 9 'ms added' measured gperftools
