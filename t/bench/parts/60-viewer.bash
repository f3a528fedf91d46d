# shellcheck shell=bash
need sorted.folded
flamesvg sorted.folded -o large.svg
flamesvg --reverse sorted.folded -o reversed.svg
awk 'BEGIN { for (i = 1; i < 100000; i++) printf "f%d;", i % 50; print "leaf 1" }' | flamesvg -q -o deep.svg
printf '\nThe viewer, on 300,000 stacks\n'
stat -c '%s %n' large.svg reversed.svg | awk '{ printf "%8.1f MB  %s\n", $1 / 1e6, $2 }'
node "$HERE/viewer.js" "$PWD/large.svg" "$PWD/deep.svg"
