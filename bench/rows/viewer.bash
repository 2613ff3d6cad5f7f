# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The page in Chromium, on a million contexts and 4,096 timelines of 2,048 samples. Each figure is
# that of the slowest step of its kind in bench/viewer.ts, over xmllint's time in the same round.

make_database --contexts 1e6 --ranks 1024 --threads 4 --samples $((4096 * 2048)) db
"$TOP/hpcview/web/install-packages" 2>>log
quietly "$TOP/node_modules/.bin/esbuild" "$TOP/bench/viewer.ts" --bundle --platform=node \
    --packages=external --outfile=viewer.cjs

for round in $(seq "${ROUNDS:-3}"); do
    echo "xmllint $(milliseconds xmllint --sax --noout db/experiment.xml)" >"round$round"
    NODE_PATH=$TOP/node_modules node viewer.cjs db >>"round$round" 2>>log
done

# figures_on LINE: of each round.
figures_on() {
    awk -v line="$1" 'FNR == line { print $2 }' round*
}

# against_xmllint TITLE TARGET NAME: for the step of that name whose median is the highest.
against_xmllint() {
    local line ours theirs ratios
    line=$(grep -n "^$3 " round1 | while IFS=: read -r line _; do
        mapfile -t ours < <(figures_on "$line")
        echo "$(median "${ours[@]}") $line"
    done | sort -g | awk 'END { print $2 }')
    mapfile -t ours < <(figures_on "$line")
    mapfile -t theirs < <(figures_on 1)
    mapfile -t ratios < <(paste <(figures_on "$line") <(figures_on 1) | awk '{ print $1 / $2 }')
    verdict "$1" "$2" x "$(printf '%.0f / %.0f ms (xmllint --sax)' "$(median "${ours[@]}")" \
        "$(median "${theirs[@]}")")" "${ratios[@]}"
}

against_xmllint "the viewer's first page" 1 first
against_xmllint 'opening another view' 1 open
against_xmllint 'expanding a tree' 0.1 expand
against_xmllint 'sorting a tree or the threads' 0.1 sort
against_xmllint 'zooming a tree, flame graph or plot' 0.1 zoom
against_xmllint 'zooming or panning the timeline' 0.1 timeline
mapfile -t peaks < <(awk '$1 == "memory" { print $2 }' round*)
verdict "the tab's memory" 300 ' MB' '' "${peaks[@]}"
rm -r db
