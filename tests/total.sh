#!/bin/bash
# total.sh COMMAND...: runs the suites, and ends their output with one count of all tests.
set -uo pipefail

"$@" 2>&1 | awk '
    { print; fflush() }
    /^[0-9]+%: Checks: / { failed += $5 + $7; passed += $3 - $5 - $7; counted += $5 + $7 > 0 }
    /\*\*\* \[.*\]/ { broken++ }
    END {
        # A suite can also fail to build, or die without a count.
        failed += broken > counted ? broken - counted : 0
        printf "%d passed, %d failed\n", passed, failed
        exit failed || !passed
    }'
