# SPDX-License-Identifier: BSD-3-Clause
# Every release opens the measurements and databases of every earlier format version, whole.
# When this fails, mend the reader: a fixture is never made again.

bats_require_minimum_version 1.5.0
load helpers
load fixtures/fixtures

# unpack ARCHIVE: into a folder of its own, and goes there.
unpack() {
    cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" && tar -xzf "$1"
}

# assert_whole DATABASE ARCHIVE: it has the archive's totals, and every view of it works.
assert_whole() {
    fixture_totals "$1" >found
    assert_between "$(wc -l <"${2%.tar.gz}.totals")" 20 1000 'the number of totals'
    assert_equal "$(LC_ALL=C comm -13 found "${2%.tar.gz}.totals")" '' 'the list of totals that are lost'
    assert_equal "$(quality "$1" ignored_bytes)" 0
    assert_contains "$(hpcview report "$1")" 'Parallel efficiency'
    assert_contains "$(hpcview tree "$1" --interval step --ranks 1)" 'loop at app.c:18'
    assert_contains "$(hpcview data "$1")" app.c:42
}

@test "there are fixtures of today's format versions; tests/fixtures/make adds them" {
    [[ -f $FIXTURES/$(current_fixture measurement).tar.gz ]]
    [[ -f $FIXTURES/$(current_fixture database).tar.gz ]]
}

@test "measurements of every version are merged with the same totals" {
    for archive in "$FIXTURES"/measurement-*.tar.gz; do
        unpack "$archive"
        hpcprof -o db measurement
        assert_whole db "$archive"
    done
}

@test "databases of every version open with the same totals" {
    for archive in "$FIXTURES"/database-*.tar.gz; do
        unpack "$archive"
        assert_whole database "$archive"
    done
}
