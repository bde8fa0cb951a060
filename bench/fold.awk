# Folds the output of `perf script` into flamegraph.pl's format, one count for each stack.
/^\t/ {
    sub(/^[ \t]*[0-9a-f]+ /, "")
    stack = stack == "" ? $0 : $0 ";" stack
    next
}
stack != "" {
    counts[stack]++
    stack = ""
}
END {
    for (stack in counts)
        print stack, counts[stack]
}
