# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Shared by the bats files (`load helpers`), tests/soak and bench/. The commands under test are
# those on PATH. Functions that fail say why on standard error.

TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOP=$(dirname "$TESTS")
SHARED=$(dirname "$TOP")/shared

# No test reads or fills the user's cache, or asks the user's debuginfod.
if [[ -n ${BATS_TEST_TMPDIR:-${BATS_FILE_TMPDIR:-}} ]]; then
    export XDG_CACHE_HOME=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/cache
    # Two mpiruns race to make and remove the folder that they would share in /tmp.
    export OMPI_MCA_orte_tmpdir_base=$BATS_FILE_TMPDIR
fi
unset DEBUGINFOD_URLS

# shellcheck source=tests/mpi.bash
source "$TESTS/mpi.bash"

# fail MESSAGE...
fail() {
    echo "$*" >&2
    return 1
}

# Skips the test unless ../shared is there; $SHARED names it.
need_shared() {
    [[ -d $SHARED ]] || skip "the outside test files in ../shared are absent"
}

# need_x86_64 [REASON]
need_x86_64() {
    [[ $(uname -m) == x86_64 ]] || skip "${1:-it is about x86-64 code}"
}

# line_of SOURCE TEXT: the number of the line of tests/programs/SOURCE that holds the text.
line_of() {
    grep -n -F "$2" "$TESTS/programs/$1" | cut -d : -f 1
}

# compile SOURCE [FLAG...]
# Builds tests/programs/SOURCE, or SOURCE itself if it holds a slash, with -O2 -g and then the
# flags. The program is ./NAME, without the suffix, unless a flag is -o. The suffix chooses $CC,
# $CXX or $FC, so an MPI program is `CC=mpicc compile ring.c`.
compile() {
    local source=$1 name=${1##*/} compiler
    shift
    [[ $source == */* ]] || source=$TESTS/programs/$source
    case $source in
    *.cc | *.cpp) compiler=${CXX:-g++} ;;
    *.f90 | *.F90 | *.f) compiler=${FC:-gfortran} ;;
    *) compiler=${CC:-gcc} ;;
    esac
    [[ " $* " == *" -o "* ]] || set -- "$@" -o "${name%.*}"
    "$compiler" -O2 -g -pthread "$source" "$@"
}

# api_flags: what a program that uses plumbline.h is built with, from the installation under test.
api_flags() {
    PKG_CONFIG_PATH=$(dirname "$(command -v hpcrun)")/../lib/pkgconfig pkg-config --cflags --libs plumbline
}

# build_tree: where the commands under test were built, with the programs that are not installed.
build_tree() {
    echo "$(dirname "$(command -v hpcview)")/../.."
}

# make_database OPTION... DIRECTORY: a made-up run.
make_database() {
    "$(build_tree)/make-database" "$@"
}

# make_measurements MEASUREMENTS THREADS DIRECTORY: a large run, from a real one. Prints how many
# ranks and threads it has.
make_measurements() {
    "$(build_tree)/make-measurements" "$@"
}

# folded DIRECTORY [OPTION...]: the stacks of measurements or of a database, as `a;b;c VALUE`.
folded() {
    hpcview export "$1" --format folded "${@:2}"
}

# folded_sum PATTERN: the total of the folded lines on standard input whose stack matches the
# extended regular expression. The value is no part of the stack, so `;leaf$` matches a leaf.
folded_sum() {
    PATTERN=$1 awk '{ value = $NF; sub(/ [^ ]*$/, "") }
        $0 ~ ENVIRON["PATTERN"] { sum += value }
        END { printf "%.0f\n", sum }'
}

# share DIRECTORY PATTERN [OPTION...]: the percentage, 0 to 100, in the stacks that match.
share() {
    local stacks total
    stacks=$(folded "$1" "${@:3}") || return
    total=$(folded_sum '' <<<"$stacks")
    ((total > 0)) || fail "the profile in $1 is empty" || return
    calc "100 * $(folded_sum "$2" <<<"$stacks") / $total"
}

# query DIRECTORY SQL: the first column of each row, one to a line; NULL is "null".
query() {
    local rows
    rows=$(hpcview query "$1" "$2" --format json) || return
    jq -r '.[] | first(.[])' <<<"$rows"
}

# quality DIRECTORY NAME: that row of the quality table, summed over processes.
quality() {
    query "$1" "SELECT total(value) FROM quality WHERE name = '$2'"
}

# metric_total DIRECTORY METRIC
metric_total() {
    query "$1" "SELECT total(exclusive) FROM cost WHERE metric = '$2'"
}

# calc EXPRESSION: floating-point arithmetic.
calc() {
    LC_ALL=C awk "BEGIN { printf \"%.9g\\n\", ($1) }"
}

# assert_between VALUE LOW HIGH [WHAT]
assert_between() {
    [[ $1 =~ ^-?[0-9.]+([eE][-+]?[0-9]+)?$ && $(calc "($1) >= ($2) && ($1) <= ($3)") == 1 ]] ||
        fail "${4:-the value} is '$1', not between $2 and $3"
}

# assert_near VALUE EXPECTED TOLERANCE [WHAT]: a tolerance such as 3% is relative to EXPECTED.
assert_near() {
    local margin=$3
    [[ $margin != *% ]] || margin="($2) * ${margin%\%} / 100"
    assert_between "$1" "$(calc "($2) - ($margin)")" "$(calc "($2) + ($margin)")" "${4:-}"
}

# assert_equal VALUE EXPECTED [WHAT]
assert_equal() {
    [[ $1 == "$2" ]] || fail "${3:-the value} is '$1', not '$2'"
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "'$2' is missing from:"$'\n'"$1"
}

# assert_refused STATUS MESSAGE COMMAND...: it gives no results, and says why. For bats only.
# shellcheck disable=SC2154 # run sets them
assert_refused() {
    run "-$1" --separate-stderr "${@:3}" &&
        assert_equal "$output" '' 'the standard output' &&
        assert_contains "$stderr" "$2"
}
