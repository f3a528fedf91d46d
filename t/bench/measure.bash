# shellcheck shell=bash
# Measures commands against each other.

# Appends "wall cpu rss" to a file. In a pipeline, the RSS is that of its largest process.
measure_once() {
    local start=$EPOCHREALTIME
    /usr/bin/time -o usage.tmp -f '%U %S %M' bash -o pipefail -c "$1" >/dev/null 2>errors.tmp ||
        { echo "failed: $1" >&2 && cat errors.tmp >&2 && return 1; }
    awk -v start="$start" -v end="$EPOCHREALTIME" '{ print end - start, $1 + $2, $3 / 1024 }' usage.tmp >>"$2"
}

median() {
    cut -d' ' -f"$1" "$2" | sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# Whether every stage of a pipeline is on PATH.
available() {
    local stage program
    while read -r -d '|' stage; do
        read -r program _ <<<"$stage"
        command -v "$program" >/dev/null || return
    done <<<"$1|"
}

# compare TITLE INPUT OURS [PEER]...: the last column is each command's wall time over ours.
# Runs alternate, so that a busy machine slows all alike; a command over five seconds runs once.
# $BEFORE_EACH, if set, runs untimed before each run.
compare() {
    local title=$1 bytes commands=("${@:3}") i round wall ours
    bytes=$(stat -c %s "$2")
    printf '\n%s: %s, %d MB\n%8s %8s %8s %8s %8s\n' "$title" "$2" $((bytes / 1000000)) 'wall s' 'CPU s' 'RSS MiB' MB/s ratio
    rm -f times.*.tmp
    cat "$2" >/dev/null # into the page cache
    for ((round = 0; round < RUNS; round++)); do
        for i in "${!commands[@]}"; do
            available "${commands[i]}" || continue
            if ((round)) && awk '$1 < 5 { exit 1 }' "times.$i.tmp"; then continue; fi
            eval "${BEFORE_EACH:-}"
            measure_once "${commands[i]}" "times.$i.tmp"
        done
    done
    ours=$(median 1 times.0.tmp)
    for i in "${!commands[@]}"; do
        if [ ! -f "times.$i.tmp" ]; then
            printf '%44s  %s\n' 'not on PATH' "${commands[i]}"
            continue
        fi
        wall=$(median 1 "times.$i.tmp")
        awk -v wall="$wall" -v cpu="$(median 2 "times.$i.tmp")" -v rss="$(median 3 "times.$i.tmp")" -v bytes="$bytes" -v ours="$ours" \
            'BEGIN { printf "%8.3f %8.2f %8.0f %8.0f %7.1fx  ", wall, cpu, rss, bytes / wall / 1e6, wall / ours }'
        echo "${commands[i]}"
    done
}
