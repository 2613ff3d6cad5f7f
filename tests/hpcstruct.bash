# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Shared by the tests of hpcstruct. Programs are built in the current folder.

PROGRAMS=$TESTS/programs/structure

# build SOURCE [FLAG...]: makes ./app.
build() {
    compile "$PROGRAMS/$1" "${@:2}" -o app
}

# outline BINARY [--lines]: its scopes, one path to a line. Messages go to ./messages.
outline() {
    hpcstruct -o structure.xml "$1" 2>messages || fail "$(<messages)" || return
    python3 "$PROGRAMS/outline.py" structure.xml "${@:2}"
}

# assert_scopes OUTLINE PATH...: each path is a whole line of the outline.
assert_scopes() {
    local path
    for path in "${@:2}"; do
        grep -qFx -- "$path" <<<"$1" || fail "'$path' is missing from:"$'\n'"$1" || return
    done
}

# assert_count OUTLINE PATTERN COUNT: so many lines match the extended regular expression.
assert_count() {
    assert_equal "$(grep -cE -- "$2" <<<"$1")" "$3" "the number of '$2' in"$'\n'"$1"$'\n'
}

# assert_nests [BINARY]: what any build of nests.c with debug information must give.
assert_nests() {
    local scopes row='around@around > loop@rows > fill_row@fill_row from @fill_call'
    scopes=$(outline "${1:-app}" --lines) || return
    assert_scopes "$scopes" 'a@a > loop@a_loop' \
        "$row > loop@columns > touch@touch from @touch_call" || return
    scopes=$(python3 "$PROGRAMS/outline.py" structure.xml)
    assert_scopes "$scopes" \
        'dispatch > loop@codes > loop@case_one' 'dispatch > loop@codes > loop@case_four' \
        'split > loop@split_loop > loop@cold_loop' 'converge > loop@converging' || return
    assert_count "$scopes" '^(split|two_tables)$' 2 &&
        assert_count "$scopes" '^two_tables > loop' 0 &&
        assert_count "$scopes" '^threaded > loop' 1 &&
        assert_count "$scopes" '^irreducible > loop' 1 &&
        assert_count "$(<messages)" warning 0
}

# entry_of BINARY SYMBOL: its address, as a structure file writes it.
entry_of() {
    printf '0x%x\n' "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')"
}
