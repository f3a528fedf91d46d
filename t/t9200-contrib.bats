#!/usr/bin/env bats
# The fleet recipe, completions, and FlameGraph's names.
load helpers

@test "a fleet collapsed in parallel equals one collapsed in turn" {
    for host in web-1 web-2 'db 1'; do
        mkdir -p "hosts/$host"
        cp "$FIXTURES/cpu-header.txt.gz" "hosts/$host/a.gz"
        cp "$FIXTURES/cpu-dwarf.txt.gz" "hosts/$host/b.gz"
        stackcollapse "hosts/$host"/* | sed "s/^/$host;/"
    done | stackcollapse >serial
    HOME=$PWD collapse-fleet -j 3 -S : -- hosts/*/* | cmp serial
    recipe "Many machines"
    drawn web-2 <fleet.svg | is 771543080
    echo nonsense >hosts/web-1/c
    HOME=$PWD run ! collapse-fleet hosts/*/*
}

@test "bash completes options and their choices" {
    "$TOP/contrib/packaging/completions" bash "$(command -v flamesvg)" >flamesvg.bash
    complete_after() { bash -c '. ./flamesvg.bash; COMP_WORDS=(flamesvg "$@"); COMP_CWORD=$#; _flamesvg; echo "${COMPREPLY[@]}"' bash "$@"; }
    complete_after --rev | is --reverse
    complete_after --sort '' | is "name weight"
}

@test "zsh gets a sound specification of every option" {
    for tool in stackcollapse stacktop stackrecord; do
        "$TOP/contrib/packaging/completions" zsh "$(command -v "$tool")" >spec
        zsh -c '_arguments() { print -rl -- "$@" }; . ./spec' | grep -c '^\*--' | is "$("$tool" --help | grep -cE '^  (-., |    )--')"
    done
}

@test "scripts for FlameGraph run unchanged after install-compat" {
    make -s -C "$TOP" install install-compat PREFIX="$PWD/prefix"
    PATH=$PWD/prefix/bin:$PATH
    stackcollapse-perf.pl --all "$FIXTURES/cpu-header.txt.gz" >out.folded
    difffolded.pl -n out.folded out.folded | perl prefix/bin/flamegraph.pl --color=java --hash -title=T | has "after 380,761,520"
    lines "  f+0x1" "  main+0x2" "  3" | stackcollapse.pl | is "main;f 3"
}

@test "deps names what a goal lacks, and nothing where all is present" {
    mkdir bare
    for program in sh cat cut xargs echo dirname cc pkg-config id; do ln -s "$(type -P "$program")" bare; done
    quietly env PATH="$PWD/bare" "$TOP/contrib/install-deps" demo
    says 1 " mandoc " env PATH="$PWD/bare" "$TOP/contrib/install-deps" lint
}
