# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Completion for Plumbline's commands, with or without the package bash-completion. Verbs, options
# and choices are read from each command's --help, so they cannot fall behind it.

# _plumbline_verbs HELP
_plumbline_verbs() {
    awk '/^$/ { exit } { sub(/^Usage:/, "") } $1 == "hpcview" && $2 ~ /^\[?[a-z]+\]?$/ {
        gsub(/[][]/, "", $2); print $2 }' <<<"$1"
}

# _plumbline_options HELP VERB: each option, and what follows it if it takes a value. A line of the
# usage or a section that names verbs holds for those alone. With no verb, hpcview is the viewer.
_plumbline_options() {
    awk -v verb="${2:-viewer}" -v verbs="viewer $(_plumbline_verbs "$1" | xargs)" '
        function applies(text,    names, count, i, is_named) {
            text = " " tolower(text) " "
            gsub(/[^a-z]+/, " ", text)
            for (count = split(verbs, names, " "); ++i <= count;)
                is_named += index(text, " " names[i] " ") > 0
            return !is_named || index(text, " " verb " ")
        }
        function print_options(text,    words, count, i, value) {
            gsub(/[][]/, "", text)
            for (i = count = split(text, words, " "); i; i--) {
                if (words[i] !~ /^--?[A-Za-z]/) {
                    value = words[i] ~ /^[A-Z]|\|/ ? words[i] : ""
                    sub(/,$/, "", value)
                    continue
                }
                sub(/,$/, "", words[i])
                print words[i], value
                if (words[i - 1] !~ /,$/)
                    value = ""
            }
        }
        BEGIN { wanted = in_usage = 1 }
        /^$/ { wanted = 1; in_usage = 0 }
        in_usage { sub(/^Usage:/, "") }
        in_usage && $1 == "hpcview" { wanted = applies($2 ~ /^[A-Z]/ ? "viewer" : $2) }
        in_usage && wanted && verbs != "viewer " { print_options($0) }
        !in_usage && /^[^ ].*:$/ { wanted = applies($0) }
        !in_usage && wanted && /^  (    )?-/ { sub(/^ +/, ""); sub(/  .*/, ""); print_options($0) }' <<<"$1"
}

# _plumbline_offer WORD CHOICES: the choices are data, and are never expanded.
_plumbline_offer() {
    local choice
    while IFS= read -r choice; do
        [[ -z $choice || $choice != "$1"* ]] || COMPREPLY+=("$choice")
    done < <(sort -u <<<"$2")
}

# _plumbline_paths -f|-d WORD
_plumbline_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$2")
}

# Of the first database on the line. Measurements would have to be merged first, which takes long.
_plumbline_metrics() {
    local word
    for word in "${COMP_WORDS[@]:1}"; do
        if [[ -f $word/experiment.xml ]]; then
            "${COMP_WORDS[0]}" query "$word" 'SELECT name FROM metric' --format csv 2>/dev/null |
                sed '1d; s/\r$//'
            return
        fi
    done
}

# _plumbline_value KIND WORD HELP: KIND is as the help writes it. The choices are in it, as in a|b,
# or the help says "KIND is a, b or c".
_plumbline_value() {
    local sentence="$1 is (([a-z-]+(,| or) )+[a-z-]+)"
    if [[ $1 != *[!A-Z]* && $(tr -s '\n ' ' ' <<<"$3") =~ $sentence ]]; then
        set -- "${BASH_REMATCH[1]/ or /, }" "$2"
    fi
    case $1 in
    EVENT*) _plumbline_offer "$2" "$("${COMP_WORDS[0]}" -L 2>/dev/null | cut -d ' ' -f 1)" ;;
    M) _plumbline_offer "$2" "$(_plumbline_metrics)" ;;
    DIR | RUN) _plumbline_paths -d "$2" ;;
    FILE) _plumbline_paths -f "$2" ;;
    *) _plumbline_offer "$2" "$(tr '|, ' '\n' <<<"$1" | grep '^[a-z]')" ;;
    esac
}

# _plumbline_kind OPTIONS OPTION: nothing if it takes no value.
_plumbline_kind() {
    OPTION=$2 awk '$1 == ENVIRON["OPTION"] && $2 { print $2; exit }' <<<"$1"
}

# _plumbline_program OPTIONS WORD: completes hpcrun's program or its arguments, if it has got there.
_plumbline_program() {
    local at
    for ((at = 1; at <= COMP_CWORD; at++)); do
        [[ ${COMP_WORDS[at]} == -* ]] || break
        if [[ ${COMP_WORDS[at]} == -- ]] && ((at < COMP_CWORD)); then
            at=$((at + 1))
            break
        fi
        [[ -z $(_plumbline_kind "$1" "${COMP_WORDS[at]}") ]] || at=$((at + 1))
        # Bash makes words of their own of these characters, as in --event=cycles:p@f200.
        while [[ ${COMP_WORDS[at]:-} == [=:@] || ${COMP_WORDS[at + 1]:-} == [=:@]* ]]; do
            at=$((at + 1))
        done
    done
    ((at <= COMP_CWORD)) || return
    if declare -F _command_offset >/dev/null; then
        _command_offset "$at"
    elif ((at == COMP_CWORD)); then
        _plumbline_paths -c "$2"
    else
        _plumbline_paths -f "$2"
    fi
    return 0
}

_plumbline() {
    local name=${1##*/} word=$2 previous=$3 help verbs verb='' options kind
    COMPREPLY=()
    # hpcprof-mpi would start MPI before it printed the same options.
    help=$("${1%-mpi}" --help 2>/dev/null) || return 0
    verbs=$(_plumbline_verbs "$help")
    ((COMP_CWORD == 1)) || verb=$(grep -Fx -e "${COMP_WORDS[1]}" <<<"$verbs")
    options=$(_plumbline_options "$help" "$verb")
    [[ $name != hpcrun ]] || ! _plumbline_program "$options" "$word" || return 0

    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    kind=$(_plumbline_kind "$options" "$previous")
    if [[ -n $kind ]]; then
        _plumbline_value "$kind" "$word" "$help"
    elif [[ $word == -* ]]; then
        _plumbline_offer "$word" "$(cut -d ' ' -f 1 <<<"$options")"
    elif [[ $name == hpcview ]]; then
        ((COMP_CWORD > 1)) || _plumbline_offer "$word" "$verbs"
        _plumbline_paths -d "$word"
    elif [[ $name != hpcrun ]]; then
        _plumbline_paths -f "$word"
    fi
    return 0
}

complete -F _plumbline hpcrun hpcstruct hpcprof hpcprof-mpi hpcview
