# SPDX-License-Identifier: BSD-3-Clause
# The linters, on all code in the checkout, and the completeness of the release tarball.

load ../tests/helpers

# shellcheck disable=SC2034
BATS_TEST_TIMEOUT=800

setup() {
    cd "$TOP" || return
}

# sources PATTERN...: files in the checkout, added or not. It may belong to another user.
sources() {
    git -c safe.directory="$TOP" ls-files --cached --others --exclude-standard -- "$@"
}

@test "clang-format changes nothing" {
    sources '*.c' '*.h' '*.cc' '*.cpp' | xargs -d '\n' clang-format --dry-run --Werror
}

@test "ShellCheck finds nothing" {
    {
        sources '*.bash' '*.bats'
        sources | xargs -d '\n' awk 'FNR == 1 && /^#!.*[ \/](ba)?sh$/ { print FILENAME } { nextfile }'
    } | xargs -d '\n' shellcheck --external-sources
}

@test "tsc, ESLint and Prettier find nothing" {
    hpcview/web/install-packages
    PATH=$TOP/node_modules/.bin:$PATH
    local scripts=('*.ts' '*.tsx' '*.js' '*.mjs')
    tsc
    sources "${scripts[@]}" | xargs -d '\n' eslint --max-warnings 0
    sources "${scripts[@]}" '*.css' | xargs -d '\n' prettier --check --log-level warn
}

@test "clang-tidy finds nothing" {
    local flags
    read -ra flags <<<"$(pkg-config --cflags libxml-2.0 mpi-c | sed 's/-I/-isystem/g')"
    flags+=(-D_GNU_SOURCE -I. -Iapi -include "$PLUMBLINE_BUILD/test/config.h" -fopenmp -Wall -Wextra)
    flags+=(-DRUNTIME_DIR_FROM_BIN='""') # set by hpcrun/local.mk
    flags+=(-isystem "$PLUMBLINE_BUILD/test") # for the headers that protoc-c wrote
    # At its default depth the path analyser alone would take most of CI's time.
    flags+=(-Xclang -analyzer-config -Xclang max-nodes=20000)
    sources 'hpcrun/arch/*aarch64.c' |
        xargs -d '\n' -I {} clang-tidy --quiet {} -- "${flags[@]}" --target=aarch64-linux-gnu
    sources '*.c' '*.cc' '*.cpp' ':!hpcrun/arch/*aarch64.c' |
        xargs -d '\n' -P "$(nproc)" -I {} clang-tidy --quiet {} -- "${flags[@]}" 2>&1 |
        sed '/^[0-9]* warnings* generated\.$/d'
    ((PIPESTATUS[1] == 0))
}

@test "the release tarball holds every source file" {
    make -s -C "$PLUMBLINE_BUILD/test" distdir distdir="$BATS_TEST_TMPDIR/dist"
    local file missing=
    while IFS= read -r file; do
        [[ -e $BATS_TEST_TMPDIR/dist/$file ]] || missing+=" $file"
    done < <(sources ':!.*')
    assert_equal "$missing" '' 'the list of files left out'
}
