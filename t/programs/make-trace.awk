# Writes about `megabytes` of trace in the shape that tracing-chrome gives: nested spans on four
# threads, and a metric event now and then.
function emit(phase, name, extra) {
    time += rand() * 20
    text = sprintf(",\n{\".file\":\"src/prover/%s.rs\",\".line\":%d,\"cat\":\"prover\",\"name\":\"%s\",\"ph\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%.3f%s}",
        phase == "i" ? "monitor" : "stage", length(name), name, phase, tid, time, extra)
    printf "%s", text
    size += length(text)
}
function span(depth,    name, children) {
    name = "Stage" depth "::step_" int(rand() * 4)
    emit("B", name, ",\"args\":{\"rows\":\"" int(rand() * 4096) "\"}")
    for (children = depth < 7 ? int(rand() * 4) : 0; children > 0; children--) span(depth + 1)
    if (rand() < 0.1)
        emit("i", "event src/prover/monitor.rs:57", sprintf(",\"s\":\"t\",\"args\":{\"counters.memory_gb\":\"%.4f\",\"counters.cpu_percent\":\"%d\"}", rand() * 8, rand() * 100))
    emit("E", name, "")
}
BEGIN {
    srand(1)
    printf "[\n{\"args\":{\"name\":\"main\"},\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":0}"
    for (tid = 0; size < megabytes * 1000000; tid = (tid + 1) % 4) span(0)
    print "\n]"
}
