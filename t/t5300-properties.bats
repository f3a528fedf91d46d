#!/usr/bin/env bats
# What must hold for any profile, on seeded random ones with awkward names.
load helpers

random_profile() {
    awk -v seed="$1" 'BEGIN { srand(seed); n = split("a|a2|a b|Thread 1|# x|[u8: 4]|é|f(int)|7|a::b<c>|-|z_[k]", names, "|")
        for (i = int(rand() * 200); i >= 0; i--) {
            stack = "root" int(rand() * 2)
            for (d = int(rand() * 8); d > 0; d--) stack = stack ";" names[1 + int(rand() * n)]
            print stack, (int(rand() * 2000) - 100) / 8 } }' | stackcollapse --no-diff --no-merge
}

total() {
    stackfilter --max-depth 1 --rename 's/.+/all/'
}

for_seeds() {
    for seed in $(seq 15); do
        echo "seed $seed"
        random_profile "$seed" >raw
        stackcollapse raw >merged
        "$1" || return
    done
}

reverses_back() { stackreverse raw | stackreverse | cmp merged; }
equals_itself() { stackdiff -n raw merged | stacktop --json | jq -e 'length > 0 and all(.self_change == 0 and .total_change == 0)'; }
keeps_total() { stackfilter --hide '^a|root0' --rename 's/\d/N/g' --shorten --no-recursion --min-percent 3 --prune é raw | total | cmp <(total <raw); }
self_sums() { stacktop --tsv raw | sed 1d | cut -f2 | sed 's/^/all /' | stackcollapse | cmp <(total <raw); }
ignores_order() { sort -R --random-source="$FIXTURES/demo.perf.txt.gz" raw | stackcollapse | cmp merged; }

@test "reversing twice is the identity" { for_seeds reverses_back; }
@test "a profile against itself has no change" { for_seeds equals_itself; }
@test "hiding and renaming keep the total" { for_seeds keeps_total; }
@test "the self column sums to the total" { for_seeds self_sums; }
@test "merging is independent of order" { for_seeds ignores_order; }
