# shellcheck shell=bash
need sorted.folded shuffled.folded
for arguments in sorted.folded '--reverse sorted.folded' shuffled.folded; do
    compare "Drawing 300,000 stacks" "${arguments#* }" "flamesvg $arguments" "inferno-flamegraph $arguments" \
        "flamegraph.pl $arguments" "wc -l ${arguments#* }"
done
