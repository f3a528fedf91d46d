# Folds `perf script -F comm,period,event,ip,sym,dso`, to check stackcollapse against.
function finish() {
    if (event != "" && event == first_event) total[comm stack] += period
    event = stack = ""
}
/^\t/ {
    object = name = $0
    sub(/^[ \t]*[0-9a-f]+ /, "", name)
    sub(/ \([^(]*\)$/, "", name)
    gsub(/^.*[(\/]|\)$/, "", object)
    if (name == "[unknown]" && object != "[unknown]") name = "[" object "]"
    # A Java method is known by its name, without its parameters.
    if (object ~ /\.map$/ && name ~ /^[^ :]+ [^ ]+\(.*\)$/) sub(/\(.*/, "", name)
    gsub(/;/, ":", name)
    stack = ";" name stack
    next
}
NF {
    finish()
    event = $NF
    period = $(NF - 1)
    if (first_event == "") first_event = event
    comm = $1
    for (i = 2; i < NF - 1; i++) comm = comm "_" $i
}
END {
    finish()
    for (stack in total) printf "%s %.0f\n", stack, total[stack]
}
