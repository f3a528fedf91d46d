# shellcheck shell=bash
make_node_data() {
    mkdir -p jit
    (cd jit && perf record -q -k 1 -F 4000 -g -o "../$1" node --perf-prof --interpreted-frames-native-stack "$PROGRAMS/spin.js" 600 >/dev/null)
}

need node.data
# perf inject fills perf's cache, so it gets a home of its own, empty for each run.
BEFORE_EACH='rm -rf jit/.debug jit/jitted-*' HOME=$PWD/jit compare "JIT code by name" node.data 'stackcollapse node.data' \
    'perf inject -j -i node.data -o injected.data && perf script -i injected.data | inferno-collapse-perf'
