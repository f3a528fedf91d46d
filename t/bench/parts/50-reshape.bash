# shellcheck shell=bash
# A tenth of the stacks are gone, a tenth are new, and the others have other weights.
make_after_folded() {
    need sorted.folded
    awk 'NR % 10 == 0 { sub(/ [0-9]+$/, ";new_leaf&") } { $NF = int($NF * (0.5 + rand())); print }' sorted.folded | sort >"$1"
}

need sorted.folded after.folded
compare "Pairing 300,000 stacks" sorted.folded 'stackdiff sorted.folded after.folded' \
    'inferno-diff-folded sorted.folded after.folded' 'difffolded.pl sorted.folded after.folded'
compare "Reshaping and ranking" sorted.folded 'stackreverse sorted.folded' \
    "stackfilter --hide '^runtime\.' --rename 's/^host\d+/host/' --no-recursion sorted.folded" \
    'stackfilter --shorten --min-percent 0.01 sorted.folded' 'stacktop --sort spread sorted.folded' 'wc -l sorted.folded'

# Ten runs a side may cost ten times as much as one pair, in time and in memory.
mkdir -p before.runs after.runs
for run in {0..9}; do
    ln -sf ../sorted.folded "before.runs/$run"
    ln -sf ../after.folded "after.runs/$run"
done
compare "One pair, and ten runs a side" sorted.folded 'stackdiff sorted.folded after.folded' 'stackdiff before.runs after.runs'
