# SPDX-License-Identifier: BSD-3-Clause
# hpcview query as a command, and the recipes of docs/sql.md, on a made-up run of 20 s of CPU time.
# shellcheck disable=SC2154 # run sets $stderr

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    make_database --contexts 500 --ranks 4 --threads 2 --samples 4000 "$BATS_FILE_TMPDIR/db"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    db=$BATS_FILE_TMPDIR/db
}

# extract_recipes: each block of code under "Recipes" becomes a file, named after its heading.
extract_recipes() {
    awk '/^## / { within = $2 == "Recipes" }
        /^### / { name = substr($0, 5) }
        /^```/ { file = within && $0 != "```" ? name "." substr($0, 4) : ""; next }
        file { print > file }' "$TOP/docs/sql.md"
}

@test "every recipe runs, and gives the run's known figures" {
    extract_recipes
    local recipes=(*.sql) recipe
    ((${#recipes[@]} >= 12))
    for recipe in "${recipes[@]}"; do
        hpcview query "$db" --format json <"$recipe" >"${recipe%.sql}"
        jq -e 'length > 0 and (.[0] | all(. != null))' "${recipe%.sql}" ||
            [[ $recipe == 'The last call stack'* ]]
    done
    assert_near "$(jq 'map(.seconds) | add' 'Time by library')" 20 1e-6
    assert_near "$(jq 'map(.seconds) | add' 'CPU time in each second of the run')" 20 1e-6
    assert_near "$(jq 'map(.seconds) | add' 'One function, by rank')" \
        "$(jq '.[0].seconds' 'Who calls a function')" 1e-6
    assert_equal "$(jq -c '.[0] | [.caller, .line]' 'Who calls a function')" '["main",50]'
    assert_equal "$(jq -c '.[0] | [.function, .line]' 'The hottest loops')" '["main",40]'
    assert_equal "$(jq -r '.[0].function' 'The functions that are least balanced')" MPI_Allreduce
    assert_equal "$(jq '.[0].rank' 'The longest stays in a function')" 0
    assert_equal "$(jq -c '.[0] | [.name, .dur, .process_name]' 'Named intervals, as in Perfetto')" \
        '["step",125000000,"flow"]'
    assert_equal "$(jq -c '.[0] | [.rank, .mb]' 'Peak resident memory by rank')" '[3,303]'
    assert_equal "$(jq -r 'map(.function) | join(";")' 'The last call stack of rank 0')" \
        'MPI_Allreduce;MPI_Allreduce;main;main;<program root>'
}

@test "the recipe for pandas keeps the total" {
    extract_recipes
    run -0 --separate-stderr /usr/bin/python3 'Into pandas.python' "$db"
    assert_contains "$output" MPI_Allreduce
    assert_equal "${lines[-1]}" '20.000 s in all'
}

@test "the documented tables have the documented columns" {
    local table columns count=0
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    while read -r table columns; do
        assert_equal "$(query "$db" "SELECT group_concat(name, ', ') FROM pragma_table_info('$table')")" \
            "$columns" "$table"
        ((++count))
    done < <(sed -nE 's/^\| `([a-z_]+)` \| [^|]* \| `([a-z_, ]+)` \|$/\1 \2/p' "$TOP/docs/sql.md")
    ((count >= 20))
}

@test "a query saved on Windows runs, and a mistake in it is placed" {
    printf '\xef\xbb\xbf-- ranks\r\nselect COUNT(*)\r\nfrom Process;\r\n' >good.sql
    assert_equal "$(hpcview query "$db" --format csv <good.sql | tail -n 1)" 4
    run -2 --separate-stderr hpcview query "$db" $'SELECT\r\n  rnak FROM process'
    assert_contains "$stderr" 'line 2, column 3'
    assert_contains "$stderr" process.rank
    assert_equal "$output" ''
}

@test "no statement makes or reads a file" {
    local sql
    for sql in "ATTACH 'made' AS x" "VACUUM INTO 'made'" "PRAGMA temp_store_directory = '$PWD'" \
        'CREATE TEMP TABLE t AS SELECT 1' "SELECT load_extension('$db/experiment.xml')" \
        'SELECT * FROM pragma_database_list'; do
        run -2 hpcview query "$db" "$sql"
        assert_contains "$output" 'can only read'
    done
    # A sort that outgrows SQLite's cache would go to a file, which this limit forbids.
    assert_equal "$(ulimit -f 0 && query "$db" "SELECT count(*) FROM (SELECT 1 FROM sample
        GROUP BY printf('%4000d', ts), -utid)" 2>/dev/null)" 4000
    assert_equal "$(ls)" ''
}

@test "the limits can be lowered, raised and lifted" {
    local large="SELECT printf('%4000d', ts) AS x FROM sample ORDER BY x"
    run -2 hpcview query "$db" "$large" --memory-limit 8M
    assert_contains "$output" 'more than 8.00 MB'
    hpcview query "$db" "$large" --memory-limit '0.5 gb' --time-limit 0 >/dev/null
    run -2 hpcview query "$db" 'SELECT count(*) FROM sample a, sample b, sample c' --time-limit 50ms
    assert_contains "$output" 'raise --time-limit'
    run -2 hpcview query "$db" 'SELECT 1' --memory-limit 500
    assert_contains "$output" 'such as 500M'
}

@test "damaged samples are an error that names their file" {
    cp -r "$db" db
    printf x | dd of=db/plumbline.samples bs=1 seek=5000 conv=notrunc status=none
    local sql
    for sql in 'sample' 'sample GROUP BY cpu' 'frame_span' 'context CROSS JOIN sample ON id = context_id'; do
        run -2 hpcview query db "SELECT sum(value) FROM $sql"
        assert_contains "$output" 'db/plumbline.samples: damaged'
    done
}
