# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# For tests of the viewer (`load helpers`, then `load viewer`): its server, and tasks in Chromium.

# serve DATABASE [OPTION...]: starts the server, and sets $address, $origin, $token and $server_pid.
# Its standard error goes to $server_log. Call stop_serving in teardown.
# shellcheck disable=SC2034
serve() {
    local folder
    folder=$(mktemp -d "$BATS_FILE_TMPDIR/server-XXXXXX")
    server_log=$folder/log
    mkfifo "$folder/address"
    hpcview "$@" --no-browser >"$folder/address" 2>"$server_log" 3>&- &
    server_pid=$!
    read -r address <"$folder/address" || fail "the server did not start: $(cat "$server_log")" || return
    origin=${address%%/\?*} token=${address##*=}
}

# stop_serving: fails unless the server, if there is one, ends cleanly.
stop_serving() {
    local pid=${server_pid:-}
    server_pid=
    [[ -n $pid ]] || return 0
    kill "$pid" 2>/dev/null || true
    wait "$pid" || fail "the server ended with status $?: $(cat "$server_log")"
}

# api ENDPOINT[?QUERY] [CURL-OPTION...]: the server's answer; fails if that is an error.
api() {
    curl -sS --noproxy '*' --fail-with-body -H "Authorization: Bearer $token" "$origin/api/$1" "${@:2}"
}

# browse FILE TASK [ARGUMENT...]: opens $address, and runs the function TASK that
# tests/browser/FILE.ts exports. It gets the page, then the arguments.
browse() {
    local bundle=$BATS_FILE_TMPDIR/browser-$1.cjs
    [[ -f $bundle ]] || {
        "$TOP/hpcview/web/install-packages" &&
            printf 'import * as tasks from "./%s"; import { main } from "./harness"; main(tasks);' "$1" |
            env -C "$TESTS/browser" "$TOP/node_modules/.bin/esbuild" --bundle --platform=node \
                --packages=external --sourcemap=inline --log-level=error --outfile="$bundle"
    } || return
    NODE_PATH=$TOP/node_modules node --enable-source-maps "$bundle" "$address" "${@:2}" 3>&-
}
