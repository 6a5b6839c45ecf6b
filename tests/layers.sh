#!/bin/bash
# layers.sh: fails on each #include that runs against the arrows of harness/docs/architecture.md.
# Run it from the top of a tree.
set -euo pipefail

# shellcheck disable=SC2016 # awk's own
find include harness workloads -name '*.[ch]' -print0 | sort -z | xargs -0 awk '
    function arrow(from, to,    list, i, part) {
        parts[from]
        for (i = split(to, list); i > 0; i--) {
            may[from, list[i]]
            for (part in parts)
                if ((list[i], part) in may)
                    may[from, part]
        }
    }
    function part_of(path,    names) {
        split(path, names, "/")
        return names[1] == "harness" ? names[2] : names[1] == "workloads" ? "workloads/" names[2] : names[1]
    }
    function exists(path,    line, found) {
        found = (getline line <path) >= 0
        close(path)
        return found
    }
    BEGIN {
        # From the bottom up. A part may also use whatever those below it may.
        arrow("include", "")
        arrow("base", "include")
        arrow("runner", "base")
        arrow("host", "base")
        arrow("stats", "host")
        arrow("results", "host")
        arrow("compare", "results stats")
        arrow("report", "compare")
        arrow("process", "host")
        arrow("machine", "process")
        arrow("experiment", "machine results stats")
        arrow("boots", "experiment")
        arrow("packaging", "experiment")
        arrow("cli", "boots report")
    }
    FNR == 1 {
        own = part_of(FILENAME)
        if (own ~ /^workloads\//) {
            arrow(own, "include workloads/lib")
        } else if (!(own in parts)) {
            print FILENAME ": tests/layers.sh gives " own " no place"
            failed = 1
        }
    }
    /^[ \t]*#[ \t]*include[ \t]*["<]/ {
        split($0, pieces, /["<>]/)
        path = FILENAME
        sub(/[^\/]*$/, pieces[2], path)
        if (!exists(path))
            path = exists("include/" pieces[2]) ? "include/" pieces[2] : pieces[2]
        if (!exists(path))
            next
        while (sub(/[^\/.][^\/]*\/\.\.\//, "", path) || sub(/^\.\//, "", path)) {
        }
        if (part_of(path) != own && !((own, part_of(path)) in may)) {
            print FILENAME ":" FNR ": " own " may not include " path
            failed = 1
        }
    }
    END { exit failed }' >&2
