# shellcheck shell=bash
# Ten times the records should take about ten times as long, and exited processes no memory.
for job in forks:50000 maps-down:60000 jit-reuse:100000; do
    shape=${job%:*}
    for count in "${job#*:}" "${job#*:}0"; do
        "$PROGRAMS/build-records" "$shape" "$count" >built.data
        compare "$shape $count" built.data 'stackcollapse -q built.data'
    done
done
rm built.data jit-4000001.dump
