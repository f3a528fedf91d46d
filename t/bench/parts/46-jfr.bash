# shellcheck shell=bash
# Each chunk stands by itself, so copies of a recording make a longer one.
make_large_jfr() {
    java "$PROGRAMS/Flight.java" flight.jfr 20000
    : >"$1"
    while (($(stat -c %s "$1") < 100000000)); do
        cat flight.jfr >>"$1"
    done
    rm flight.jfr
}

need large.jfr
compare "Collapsing JFR" large.jfr 'stackcollapse -q large.jfr' \
    'jfr print --events jdk.ExecutionSample --stack-depth 64 large.jfr'
