#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The viewer's server: whom it answers, what it reads, and SQL over HTTP.
# shellcheck disable=SC2154

bats_require_minimum_version 1.5.0
load helpers
load viewer

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile view_split.c
    hpcrun -o m ./view_split 0.3
    hpcprof -q -o db m
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    db=$BATS_FILE_TMPDIR/db
}

teardown() {
    stop_serving
}

# status_of PATH [CURL-OPTION...]: the HTTP status. The body goes to ./body.
status_of() {
    curl -s --noproxy '*' --path-as-is -o body -w '%{http_code}' "$origin$1" "${@:2}"
}

# source_of FUNCTION: what the server has of its code.
source_of() {
    api "source?everywhere=1&context=$(api "search?text=$1" | jq '.matches[0].context_id')"
}

@test "nothing is answered without the token, which is new each time" {
    serve "$db"
    local path old=$token
    [[ $address =~ ^http://127\.0\.0\.1:[0-9]+/\?token=[0-9a-f]{48}$ ]]
    for path in / /api/run /api/stop /absent; do
        assert_equal "$(status_of $path -d '')" 401
        assert_equal "$(status_of "$path?token=${token%?}")" 401
        assert_equal "$(status_of $path -H "Authorization: Bearer ${token%?}x")" 401
    done
    assert_contains "$(<body)" 'the token is missing or wrong'
    assert_equal "$(status_of "/?token=$token")" 200
    stop_serving
    serve "$db"
    assert_equal "$(status_of "/?token=$old")" 401
}

@test "it listens on loopback alone, and answers no other host name or origin" {
    serve "$db"
    local port=${origin##*:} path="/api/run?token=$token" header
    assert_equal "$(awk -v end="$(printf ':%04X$' "$port")" '$2 ~ end && $4 == "0A" { print $2 }' \
        /proc/net/tcp | cut -d : -f 1)" 0100007F
    for header in 'Host: elsewhere.test' "Host: localhost.elsewhere.test:$port" 'Host: 127.0.0.1:1@x' \
        'Origin: http://elsewhere.test' 'Origin: null' 'Origin: http://127.0.0.1:1'; do
        assert_equal "$(status_of "$path" -H "$header")" 403 "the status for $header"
    done
    # Through a tunnel, the browser's port is another.
    assert_equal "$(status_of "$path" -H 'Host: LocalHost:9' -H 'Origin: http://localhost:9')" 200
    assert_contains "$(<"$server_log")" "ssh -N -L $port:127.0.0.1:$port "

    run -2 hpcview "$db" --port "$port" --no-browser
    assert_contains "$output" "cannot listen on port $port: Address already in use"
    run -2 hpcview "$db" --port 70000
    assert_contains "$output" 'up to 65535'
}

@test "the page may run only its own script, and no file outside the database is read" {
    cp -r "$db" db
    serve db
    local headers path
    headers=$(curl -sI --noproxy '*' "$address")
    assert_contains "$headers" "Content-Security-Policy: default-src 'none'; script-src 'sha256-"
    assert_contains "$headers" "frame-ancestors 'none'"
    [[ $headers != *unsafe* && $headers != *Cookie* ]]
    for path in /experiment.xml /../m /src/ /api/../experiment.xml /%2e%2e/m; do
        assert_equal "$(status_of "$path?token=$token")" 404
    done

    assert_contains "$(source_of relax)" 'the hot loop'
    echo private >outside
    ln -sf "$PWD/outside" "$(find db/src -name view_split.c)"
    assert_equal "$(source_of relax | jq -c '[.show, .text]')" '["source",null]'
}

@test "the browser gets the token through a private file, and not on its command line" {
    mkfifo opened
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "$@" >opened\n' >browser
    chmod +x browser
    BROWSER=./browser XDG_RUNTIME_DIR=$PWD hpcview "$db" >address 2>log 3>&- &
    # shellcheck disable=SC2034
    server_pid=$! server_log=log
    local file
    read -r file <opened
    [[ $file =~ /hpcview-......\.html$ ]]
    assert_equal "$(stat -c %a "$file")" 600
    assert_contains "$(<"$file")" "url=$(<address)"
    stop_serving
    [[ ! -e $file ]]
}

@test "a query over HTTP has the command's result, in each format, and its limits" {
    serve "$db" --time-limit 1
    local sql="SELECT id, kind, 'é + &' AS text FROM context ORDER BY id" format
    for format in json csv table; do
        assert_equal "$(api "query?format=$format" --data-binary "$sql")" \
            "$(hpcview query "$db" "$sql" --format $format)"
    done
    local endless='WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n)'
    assert_equal "$(api 'query?limit=2' -d "$endless SELECT i FROM n" | jq -c .)" '[{"i":0},{"i":1}]'
    assert_equal "$(api 'query?limit=1&sql=SELECT+7+AS+i' | jq -c .)" '[{"i":7}]'
    run -22 api query -d "$endless SELECT count(*) FROM n"
    assert_contains "$output" '--time-limit'
    run -22 api query -d 'SELECT nme FROM context'
    assert_contains "$output" '{"error":"'
    run -22 api query -d "ATTACH 'other' AS other"
    assert_contains "$output" 'can only read'
    head -c 2000000 /dev/zero | tr '\0' ' ' >large
    assert_equal "$(status_of "/api/query?token=$token" --data-binary @large)" 413
    assert_equal "$(api schema | jq -r '.[] | select(.name == "context").columns[0]')" id
    assert_equal "$(status_of "/api/stop?token=$token")" 400
}

@test "the manual's scripts start the server, query it and stop it" {
    ln -s "$db" database
    local language expected
    expected=$(query database 'SELECT name FROM function_cost ORDER BY exclusive DESC LIMIT 1')
    for language in python3:python bash:bash; do
        sed -n "/^\`\`\`${language#*:}\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$TOP/docs/http.md" >script
        run -0 --separate-stderr "${language%:*}" script 3>&-
        assert_contains "$output" "$expected"
    done
}

@test "a database that is made for the moment has its source, and goes when the server does" {
    mkdir temporary
    local file=("$BATS_FILE_TMPDIR"/m/*.hpcrun)
    TMPDIR=$PWD/temporary serve "${file[0]}"
    assert_contains "$(source_of relax)" 'the hot loop'
    api stop -X POST
    stop_serving
    assert_contains "$(TMPDIR=$PWD/temporary hpcview export "${file[0]}" --format html)" 'the hot loop'
    assert_equal "$(ls temporary)" ''
}

@test "the hottest function's instructions are objdump's, and hold its samples" {
    local listed
    listed=$(query "$db" "SELECT printf('%x', i.address) FROM instruction i
        JOIN context c ON c.id = context_id WHERE name = 'work' AND loop_depth = 2")
    assert_between "$(wc -l <<<"$listed")" 4 60
    assert_equal "$(objdump -d --no-show-raw-insn --disassemble=work "$BATS_FILE_TMPDIR/view_split" |
        grep -cE "^ *(${listed//$'\n'/|}):")" "$(wc -l <<<"$listed")"
    assert_between "$(query "$db" 'SELECT sum(samples) FROM instruction')" \
        "$(quality "$db" samples) / 2" "$(quality "$db" samples)"
}
