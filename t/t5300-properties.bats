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

self_weights() { stacktop --tsv | awk -F'\t' '$2 != 0 { print $1, $2 }' | sort; }

# Another way to the same result: after each frame that stays, go on from its function's last call.
without_cycles() {
    awk '{ weight = $NF; sub(/ [^ ]*$/, ""); depth = split($0, frames, ";"); stack = ""
        for (i = 1; i <= depth; i = last + 1) {
            for (last = depth; frames[last] "" != frames[i] ""; last--) continue
            stack = stack (i > 1 ? ";" : "") frames[i]
        }
        print stack, weight }'
}

loses_only_cycles() {
    stackfilter --no-cycles raw >once &&
        total <once | cmp <(total <raw) &&
        self_weights <once | cmp <(self_weights <raw) &&
        stackfilter --no-cycles once | cmp once &&
        stackcollapse --events raw | stackfilter --no-cycles | stackcollapse | cmp once &&
        without_cycles <raw | stackcollapse --no-diff | cmp once
}

@test "--no-cycles keeps all self weights, and doing it again changes nothing" { for_seeds loses_only_cycles; }
@test "reversing twice is the identity" { for_seeds reverses_back; }
@test "a profile against itself has no change" { for_seeds equals_itself; }
@test "hiding and renaming keep the total" { for_seeds keeps_total; }
@test "the self column sums to the total" { for_seeds self_sums; }
@test "merging is independent of order" { for_seeds ignores_order; }

# Names that look like the start of another format, as printf formats.
lookalikes() {
    lines '<svg::Node as Display>::fmt' '<svg xmlns="x">' '<?xml version' '<!DOCTYPE svg' '{"a": 1}' '[{"ph"' '[' '{}' \
        PERFILE2 2ELIFREP '@x[' '@m[a]: b' 'v 10400' 'read(3, x = 1)' 'app 12 1.5: 1 cycles: PERF_RECORD_MMAP' 'lib`f+0x1' \
        '0x1f' '4011a0 main (/a)' '> /bin/a(f+0x1)' 'heap profile: total' '# x' '\x1f\x8b\x08' '\x28\xb5\x2f\xfd' \
        '\xef\xbb\xbfa' '\xff\xfea' '\xfe\xffa' '\x12\x01\x08\x12\x01\x08\x1a\x01\x01' \
        '\x01\x02\x03\x04\x05\x06\x07\x08\x01\x02\x03\x04\x05\x06\x07\x08\x01\x02'
}

@test "whatever we write, we read" {
    while IFS= read -r format; do
        echo "name $format"
        # shellcheck disable=SC2059 # the name is the format
        printf "main;$format 3\nmain;g 1\n" | stackcollapse --format folded --no-diff >plain
        for order in --no-diff --no-merge; do
            stackreverse "$order" plain >reversed
            stackreverse reversed | cmp plain
        done
        stackcollapse reversed | stackreverse | cmp plain
        flamesvg reversed | stackcollapse | stackreverse | cmp plain
        stackcollapse --events reversed | stackcollapse | stackreverse | cmp plain
        stackcollapse --events reversed | stackweight | stackreverse | cmp plain
        stackdiff reversed reversed | stackcollapse | stackreverse | cmp <(stackdiff plain plain)
        stackfilter --max-depth 1 reversed | stackcollapse | stacktop --tsv | wc -l | is 3
    done < <(lookalikes)
}
