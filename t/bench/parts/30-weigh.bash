# shellcheck shell=bash
make_cpu_events() {
    need perf.txt
    stackcollapse -q --events perf.txt >"$1"
}

need cpu.events
cat >weigh.awk <<'AWK'
BEGIN { FS = "\t" }
match($2, / weight=[0-9]+/) { sum[$1] += substr($2, RSTART + 8, RLENGTH - 8) / 1000 }
END { for (stack in sum) print stack, sum[stack] }
AWK
compare "Weighing events" cpu.events "stackweight --by 'weight / 1000' cpu.events" 'mawk -f weigh.awk cpu.events' 'wc -l cpu.events'
RUNS=1 compare "Ten times as many, for the memory" cpu.events "stackweight --by 'weight / 1000' $(printf 'cpu.events %.0s' {1..10})"
