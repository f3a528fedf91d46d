# shellcheck shell=bash
need perf.txt
compare "Collapsing a file" perf.txt 'stackcollapse perf.txt' 'stackcollapse -j1 perf.txt' \
    'inferno-collapse-perf perf.txt' 'stackcollapse-perf.pl perf.txt' 'wc -l perf.txt'
compare "Collapsing a pipe" perf.txt 'cat perf.txt | stackcollapse' 'cat perf.txt | inferno-collapse-perf' 'cat perf.txt | wc -l'
