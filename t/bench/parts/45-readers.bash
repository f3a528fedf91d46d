# shellcheck shell=bash
# Each program in texts/ prints as many megabytes of its format as its argument says. Ten times the
# input should take about ten times as long.
for maker in "$HERE"/texts/*; do
    format=$(basename "$maker")
    for megabytes in 10 100; do
        "$maker" "$megabytes" >made.txt
        compare "$format" made.txt 'stackcollapse -q made.txt'
    done
done
rm made.txt
