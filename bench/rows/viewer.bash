# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The page in Chromium, on a million contexts and 4,096 timelines of 2,048 samples. Each figure is
# the slowest of its kind in a round of bench/viewer.ts, over xmllint's time in that round.

make_database --contexts 1e6 --ranks 1024 --threads 4 --samples $((4096 * 2048)) db
"$TOP/hpcview/web/install-packages" 2>>log
quietly "$TOP/node_modules/.bin/esbuild" "$TOP/bench/viewer.ts" --bundle --platform=node \
    --packages=external --outfile=viewer.cjs

rounds=$(seq "${ROUNDS:-3}")
for round in $rounds; do
    echo "xmllint $(milliseconds xmllint --sax --noout db/experiment.xml)" >"round$round"
    NODE_PATH=$TOP/node_modules node viewer.cjs db >>"round$round" 2>>log
done

# slowest NAME: in each round.
slowest() {
    local round
    for round in $rounds; do
        awk -v name="$1" '$1 == name && $2 > most { most = $2 } END { print most }' "round$round"
    done
}

# against_xmllint TITLE TARGET NAME
against_xmllint() {
    local ours theirs ratios
    mapfile -t ours < <(slowest "$3")
    mapfile -t theirs < <(slowest xmllint)
    mapfile -t ratios < <(paste <(slowest "$3") <(slowest xmllint) | awk '{ print $1 / $2 }')
    verdict "$1" "$2" x "$(printf '%.0f / %.0f ms (xmllint --sax)' "$(median "${ours[@]}")" \
        "$(median "${theirs[@]}")")" "${ratios[@]}"
}

against_xmllint "the viewer's first page" 1 first
against_xmllint 'opening another view' 1 open
against_xmllint 'expanding a tree' 0.1 expand
against_xmllint 'sorting a tree or the threads' 0.1 sort
against_xmllint 'zooming a tree, flame graph or plot' 0.1 zoom
against_xmllint 'zooming or panning the timeline' 0.1 timeline
mapfile -t peaks < <(slowest memory)
verdict "the tab's memory" 300 ' MB' '' "${peaks[@]}"
rm -r db
