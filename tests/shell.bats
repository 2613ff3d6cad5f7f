# SPDX-License-Identifier: BSD-3-Clause
# The installed module file and bash completion. tests/run has moved the installation.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PREFIX=$(realpath "$(dirname "$(command -v hpcrun)")/..")
    # shellcheck source=share/completion.bash
    source "$PREFIX/share/bash-completion/completions/hpcview"
}

# offered WORD...: the completions of the last word, on one line.
offered() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _plumbline "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort | paste -sd ' '
}

# with_module FOLDER COMMANDS: in a shell that knows nothing else of the installation.
with_module() {
    env -i PATH=/usr/bin:/bin HOME="$PWD" MANPATH=/usr/share/man bash -ec \
        "source /usr/share/modules/init/bash; module use \"\$0\"; module load plumbline; $2" "$1"
}

@test "the module file finds the installation, also through a link, and unloads" {
    [[ $PREFIX != *[[:space:]]* ]] || skip 'Environment Modules cannot take a folder with a space'
    mkdir -p site/plumbline
    ln -s "$PREFIX"/share/modulefiles/plumbline/* site/plumbline
    local folder
    for folder in "$PREFIX/share/modulefiles" "$PWD/site"; do
        assert_equal "$(with_module "$folder" 'command -v hpcrun')" "$PREFIX/bin/hpcrun"
    done
    assert_contains "$(with_module site 'pkg-config --libs plumbline')" -lplumbline
    # shellcheck disable=SC2016
    assert_contains "$(with_module site 'echo $MANPATH')" "$PREFIX/share/man"
    assert_contains "$(with_module site 'source /usr/share/bash-completion/bash_completion || true
        __load_completion hpcprof; complete -p hpcprof')" _plumbline
    # shellcheck disable=SC2016
    assert_equal "$(with_module site 'module unload plumbline; echo $PATH $XDG_DATA_DIRS')" \
        '/usr/bin:/bin /usr/local/share:/usr/share'
}

@test "every option in a command's help is completed" {
    local command option all verb
    for command in hpcrun hpcstruct hpcprof hpcview; do
        all=" $(offered "$command" -) "
        for verb in $(_plumbline_verbs "$("$command" --help)"); do
            all+="$(offered "$command" "$verb" -) "
        done
        for option in $("$command" --help | grep -oP '(?<![a-z] )--[a-z][a-z-]+' | sort -u); do
            assert_contains "$all" " $option "
        done
    done
    assert_equal "$(offered hpcprof-mpi --metric-d)" --metric-db
}

# choices_in MESSAGE: of a refusal such as "--format takes a, b or c, not 'x'".
choices_in() {
    sed -E 's/.* (takes|is) //; s/[,;] not .*//; s/,| or / /g' <<<"$1" | xargs -n 1 | LC_ALL=C sort | paste -sd ' '
}

@test "the choices that hpcview is offered are those that it takes" {
    local verb option
    while read -r verb option; do
        run -2 hpcview "$verb" . . "$option" nonsense
        [[ $verb == diff ]] || run -2 hpcview "$verb" . "$option" nonsense
        assert_equal "$(offered hpcview "$verb" . "$option" '')" "$(choices_in "$output")" "$verb $option"
    done <<'END'
report --format
tree --format
tree --view
tree --sort
query --format
export --format
diff --format
diff --scaling
END
}

@test "verbs, directories, metrics, events and hpcrun's program are completed" {
    mkdir results
    touch readme
    assert_equal "$(offered hpcview re)" 'report results'
    assert_equal "$(offered hpcview tree re)" results
    assert_equal "$(offered hpcview tree results --bo)" --bottom-up
    assert_equal "$(offered hpcview query results --bo)" ''
    assert_equal "$(offered hpcview results --no-b)" --no-browser
    assert_equal "$(offered hpcprof --metric-db = '')" 'no yes'
    assert_equal "$(offered hpcstruct re)" 'readme results'

    hpcrun -o m -e MEMLEAK ls
    hpcprof -o db m
    assert_equal "$(offered hpcview tree db --metric lea)" leaked

    assert_equal "$(offered hpcrun -e REAL)" REALTIME
    assert_equal "$(offered hpcrun -t -o re)" results
    assert_equal "$(offered hpcrun -e cycles : p@f100 -t hpcstru)" hpcstruct
    assert_equal "$(offered hpcrun -t ./app --input rea)" readme
    assert_equal "$(offered hpcrun ./app --tra)" ''
}
