#!/bin/bash
# total.sh COMMAND...: runs the suites, and ends their output with one count of all tests.
# Where KTOLL_ALLOWED_SKIPS names a file like skips.txt, a skip that it does not list is a failure.
set -uo pipefail

"$@" 2>&1 | awk -v list="${KTOLL_ALLOWED_SKIPS-}" '
    function listed(test, reason,    i) {
        for (i = 1; i <= allowed_count; i++)
            if (test == allowed_test[i] && index(reason, allowed_reason[i]))
                return 1
        return list == ""
    }
    BEGIN {
        while (list != "" && (getline line <list) > 0) {
            if (line !~ /^#/ && (colon = index(line, ": "))) {
                allowed_test[++allowed_count] = substr(line, 1, colon - 1)
                allowed_reason[allowed_count] = substr(line, colon + 2)
            }
        }
    }
    { print; fflush() }
    /^[0-9]+%: Checks: / { failed += $5 + $7; passed += $3 - $5 - $7; counted += $5 + $7 > 0 }
    /\*\*\* \[.*\]/ { broken++ }
    /^Running suite/ { split("", seen) }
    /^skipped [A-Za-z0-9_]+\[[0-9]+\]: / {
        # Check has counted it as passed, and a test may skip several of its parts.
        if (!seen[$2]++)
            skipped++
        if (!listed(substr($2, 1, index($2, "[") - 1), $0) && !seen["unlisted" $2]++) {
            unlisted = unlisted "not in " list ": " $0 "\n"
            unlisted_count++
        }
    }
    END {
        # A suite can also fail to build, or die without a count.
        failed += unlisted_count + (broken > counted ? broken - counted : 0)
        printf "%s%d passed, %d failed, %d skipped\n", unlisted, passed - skipped, failed,
            skipped - unlisted_count
        exit failed || passed <= skipped
    }'
