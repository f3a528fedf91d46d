# shellcheck shell=bash
# For tests of inputs that would take all memory.

# Runs a command with a gigabyte of address space.
limited() {
    (ulimit -v 1000000 && exec "$@")
}

# Sanitizers reserve terabytes of address space.
needs_memory_limit() {
    limited stackcollapse --version >/dev/null 2>&1 || skip "this build cannot start under ulimit -v"
}
