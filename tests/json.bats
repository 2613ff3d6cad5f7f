#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The report, the trees and comparisons as JSON and as Markdown, held against other views of the same
# database. Markdown is read by GitHub's own parser.

load helpers

# shellcheck disable=SC2016 # the backquotes are part of the name
ODD='a<b>|*c* [d](e) &amp, `é`'
CPU="metric = 'cputime'"

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local flags
    read -ra flags < <(api_flags)
    compile exported.c "${flags[@]}"
    hpcrun -o m --memory -e CPUTIME@f1000 -e IO -e page-faults --stats-neighbours ./exported
    hpcprof -q -o real m
    hpcrun -o failed -e REALTIME bash -c 'for ((i = 0; i < 20000; i++)); do :; done; exit 3' || true
    make_database --contexts 300 --ranks 4 --threads 2 --samples 4000 job
    hpcprof -q -o wall failed
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# json FILTER ARGUMENT...
json() {
    local text
    text=$(hpcview "${@:2}" --format json) || return
    jq -er "$1" <<<"$text"
}

# html ARGUMENT...: the Markdown, as GitHub would show it.
html() {
    hpcview "$@" --format markdown | cmark-gfm --unsafe -e table -e autolink -e strikethrough
}

@test "the report's JSON has the figures that SQL has" {
    hpcview report job --format json >report.json
    assert_near "$(jq .total report.json)" "$(query job "SELECT sum(exclusive) FROM function_cost WHERE $CPU")" 1e-5
    assert_equal "$(jq -c '[.version, .metric, .unit, .run.ranks, .troubles]' report.json)" \
        '[1,"cputime","seconds",4,[]]'
    local name
    name=$(jq -r '.functions[0].name' report.json)
    assert_near "$(jq '.functions[0].self' report.json)" \
        "$(query job "SELECT exclusive FROM function_cost WHERE name = '$name' AND $CPU")" 1e-5
    assert_near "$(jq '.spread.ranks[0].most.cost' report.json)" "$(query job "SELECT sum(exclusive) AS s
        FROM cost JOIN thread USING (utid) WHERE $CPU GROUP BY upid ORDER BY s DESC LIMIT 1")" 1e-5
    assert_near "$(json .total report job --ranks 2 --to 1)" \
        "$(calc "$(folded job --ranks 2 --to 1 | folded_sum '') / 1e6")" 1e-5

    hpcview report real --format json >report.json
    assert_equal "$(jq .memory.allocated report.json)" "$(query real 'SELECT sum(allocated) FROM data_object')"
    assert_equal "$(jq -c '.intervals[] | select(.open > 0) | .name' report.json)" '"never ended"'
    assert_contains "$(jq -r '.notes[].kind' report.json)" intervals_open
    assert_contains "$(jq -r '.hot_path[].name, .intervals[].name' report.json)" '<img src=x> "1\2" | www.x.org ?'
    assert_equal "$(json '.troubles | tojson' report wall)" '[{"kind":"failed","ranks":[0],"code":3}]'
}

@test "the tree's JSON has the rows of the text, and adds up" {
    local view
    for view in top-down bottom-up flat; do
        assert_equal "$(json '.rows | length' tree job --view $view --depth 3)" \
            "$(hpcview tree job --view $view --depth 3 | grep -c '^ *[0-9.]*% ')"
    done
    hpcview tree job --threshold 0 --depth 0 --format json >tree.json
    assert_near "$(jq '[.rows[] | select(.kind == "function" or .kind == "inline").self] | add' tree.json)" \
        "$(jq .total tree.json)" 1e-5
    jq -e '.rows as $rows | all($rows[] | select(.parent);
        $rows[.parent].depth == .depth - 1 and $rows[.parent].total >= .total)' tree.json
    assert_equal "$(json '.hidden.deep == ([.rows[] | select(.cut)] | length) and .hidden.deep > 0' \
        tree job --depth 2)" true
    assert_equal "$(json '.rows[0] | .derived.twice / .total | round' tree job --formula 'twice=2*cputime')" 2
    assert_contains "$(json '.rows[].name' tree real --threshold 0)" "$ODD"
}

@test "every name in the JSON is in the manual" {
    local name missing=
    {
        hpcview report real --formula 'name=cputime' --format json
        hpcview report wall --format json
        hpcview report job --format json
        hpcview tree job --format json
    } >all.json
    for name in $(jq -r '.. | objects | keys[]' all.json | sort -u); do
        grep -qF "\`$name\`" "$TOP/docs/json.md" || missing+=" $name"
    done
    assert_equal "$missing" '' 'the list of undocumented names'
}

@test "Markdown has the report's tables, and names stay text in it" {
    command -v cmark-gfm >/dev/null || skip 'cmark-gfm is not installed'
    # shellcheck disable=SC2016
    local shown='a&lt;b&gt;|*c* [d](e) &amp;amp, `é`' page
    page=$(html report real)
    assert_contains "$page" '<h2>Hot functions</h2>'
    assert_contains "$page" '<td>&lt;img src=x&gt; &quot;1\2&quot; | www.x.org ?</td>'
    page+=$(html tree real --threshold 0)
    assert_contains "$page" "$shown"
    page+=$(html report wall; html report job; html diff real job)
    assert_contains "$page" '<h2>Grew</h2>'
    assert_equal "$(grep -o '<[a-z][a-z0-9]*' <<<"$page" |
        sed -E '/^<(h1|h2|li|ol|p|table|tbody|td|th|thead|tr|ul)$/d')" '' 'the list of other tags'
    assert_equal "$(html tree job | grep -c '<tr>')" "$(json '.rows | length + 1' tree job)"
}
