# Folds `perf script -F event,ip,sym` into flamegraph.pl's format, for the first event that it shows.
/^[^\t]/ {
    if (first == "")
        first = $1
    wanted = $1 == first
}
/^\t/ && wanted {
    sub(/^[ \t]*[0-9a-f]+ /, "")
    stack = stack == "" ? $0 : $0 ";" stack
}
/^$/ && stack != "" {
    counts[stack]++
    stack = ""
}
END {
    for (stack in counts)
        print stack, counts[stack]
}
