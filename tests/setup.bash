# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Installs packages and builds trees, for quickstart, .ci/run, tests/ and bench/.
# Trees go under $PLUMBLINE_BUILD, by default build/ in the checkout. Progress goes to stderr.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
PLUMBLINE_BUILD=$(realpath -m "${PLUMBLINE_BUILD:-$TOP/build}")
JOBS=$(nproc)

say() {
    echo "$0: $*" >&2
}

die() {
    say "$@"
    exit 1
}

# packages_for PURPOSE...
packages_for() {
    awk -v wanted=" $* " 'NF && index(wanted, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
        "$TOP/tests/packages" | sort -u
}

# need_packages PURPOSE...: installs what is missing, or stops and names it.
need_packages() {
    local missing as_root=()
    if ! command -v dpkg-query >/dev/null; then
        say "this is not Debian; going on in the hope that it has the equivalents of:" \
            "$(packages_for "$@" | xargs)"
        return
    fi
    mapfile -t missing < <(comm -23 <(packages_for "$@") \
        <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
    # A Node.js from elsewhere brings its own npm, and Debian's would conflict with it.
    if command -v npm >/dev/null; then
        mapfile -t missing < <(printf '%s\n' "${missing[@]}" | sed -E '/^(nodejs|npm|)$/d')
    fi
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        as_root=(sudo)
        sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v 2>/dev/null; } ||
            die "packages are missing; as root, run: apt-get update &&" \
                "apt-get install --no-install-recommends ${missing[*]}"
    fi
    say "installing ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=300)
    # One stale source fails the update, though the packages may well come from the others.
    "${apt[@]}" update >&2 || say "the package lists could not all be updated"
    logged apt "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# unpack_here FOLDER PACKAGE...: the files of those packages, which are not installed.
unpack_here() {
    local file
    [[ ! -e $1/unpacked ]] || return 0
    say "unpacking ${*:2} in $1"
    mkdir -p "$1"
    logged unpack env -C "$1" apt-get -o APT::Sandbox::User="$(id -un)" download "${@:2}"
    for file in "$1"/*.deb; do
        dpkg-deb -x "$file" "$1"
        rm "$file"
    done
    touch "$1/unpacked"
}

# logged NAME COMMAND...: runs it quietly. If it fails, shows the end of its output and stops.
logged() {
    local log=$PLUMBLINE_BUILD/$1.log
    mkdir -p "$PLUMBLINE_BUILD"
    "${@:2}" >"$log" 2>&1 </dev/null && return
    tail -n 40 "$log" >&2
    die "'${*:2}' failed; all of its output is in $log"
}

# configure_tree NAME [OPTION...]: configures $PLUMBLINE_BUILD/NAME, unless that was done with the
# same options. It installs into its own folder "install".
configure_tree() {
    local name=$1 tree=$PLUMBLINE_BUILD/$1 sources
    set -- --prefix="$tree/install" "${@:2}"
    # Automake allows spaces above the sources and the tree, but not on the way between them.
    sources=$(realpath -m --relative-to="$tree" "$TOP")
    [[ $sources != *[[:space:]]* ]] ||
        die "Automake cannot reach the sources through '$sources'; unset PLUMBLINE_BUILD"
    [[ -x $TOP/configure && -f $TOP/Makefile.in ]] || logged autogen "$TOP/autogen.sh"
    [[ -f $tree/Makefile && $(cat "$tree/options" 2>/dev/null) == "$sources $*" ]] && return

    say "configuring in $tree"
    rm -rf "$tree"
    mkdir -p "$tree"
    logged "$name-configure" env -C "$tree" "$sources/configure" "$@"
    echo "$sources $*" >"$tree/options"
}

# make_tree NAME TARGET...
make_tree() {
    say "building in $PLUMBLINE_BUILD/$1"
    # Only the target "all" waits for config.h to follow a change in configure.ac.
    logged "$1-make" flock "$PLUMBLINE_BUILD/$1" make -C "$PLUMBLINE_BUILD/$1" config.h
    logged "$1-make" flock "$PLUMBLINE_BUILD/$1" make -C "$PLUMBLINE_BUILD/$1" -j"$JOBS" "${@:2}"
}

# Builds and installs the commands as users get them, and puts them first on PATH.
use_release_tree() {
    configure_tree release
    make_tree release install
    PATH=$PLUMBLINE_BUILD/release/install/bin:$PATH
}

# count_results FILE...: "N passed, N failed[, N skipped]" from the Test Anything Protocol.
count_results() {
    awk '/^not ok/ { failed++ }
        /^ok/ { if (tolower($0) ~ /# skip/) skipped++; else passed++ }
        END {
            printf "%d passed, %d failed", passed, failed
            print skipped ? ", " skipped " skipped" : ""
        }' "$@"
}
