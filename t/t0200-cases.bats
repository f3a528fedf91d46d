#!/usr/bin/env bats
# The inputs in cases/, on which other tools go wrong.
load helpers

# "name (1,234 samples" for each path of a folded file.
boxes_wanted() {
    awk '{ n = split(substr($0, 1, length($0) - length($NF) - 1), frames, ";"); path = ""
           print "/ " $NF; for (i = 1; i <= n; i++) { path = path "/" frames[i]; print path " " $NF } }' |
        stackcollapse --no-diff | sed 's/^\/ /\/all /; s/.*\///' | sort
}

run_cases() {
    local ran=0
    while IFS=$'\t' read -r want tool arguments; do
        [ "$tool" = "$1" ] || continue
        echo "case $want"
        (cd "$CASES" && xargs "$tool" -q <<<"$arguments") | "$2" "$CASES/$want" || return
        ran=$((ran + 1))
    done <"$CASES/INDEX.tsv"
    [ "$ran" -gt 0 ]
}

shows() {
    cat >graph.svg
    xmllint --noout graph.svg &&
        titles <graph.svg | sed -E 's/ \(([0-9,.]+) samples.*/ \1/; s/,//g' | sort | diff <(boxes_wanted <"$1") -
}

@test "stackcollapse gives each case's output" {
    run_cases stackcollapse cmp
}

@test "flamesvg draws each case's boxes" {
    run_cases flamesvg shows
}

@test "stackdiff gives each case's output" {
    run_cases stackdiff cmp
}
