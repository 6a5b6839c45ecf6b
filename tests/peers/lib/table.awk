# One row's lines of both tables, from what print_figures in peers.sh prints. Each line starts with
# its table's number. The environment has ID, NAMES, TARGET, CEILING and CHECKS.

function number(value) {
    if (value >= 999500)
        return sprintf("%.3gM", value / 1e6)
    if (value >= 999.5)
        return sprintf("%.3gk", value / 1e3)
    return value < 0.00005 ? "0" : sprintf(value < 0.01 ? "%.4f" : "%.3g", value)
}

function speed_cells(side,    target, verdict) {
    if (!(side in pairs))
        return "- / - | - | -"
    target = ENVIRON["TARGET"]
    if (pairs[side] < 10)
        verdict = "only " pairs[side] " pairs"
    else if (target == "")
        verdict = "none"
    else
        verdict = target ": " (high[side] < target + 0 ? "**missed**" : "met")
    if (pairs[side] >= 10 && ENVIRON["CEILING"] != "" && low[side] > ENVIRON["CEILING"] + 0)
        verdict = verdict ", above " ENVIRON["CEILING"]
    return sprintf("%s | %.2f (%.2f to %.2f) | %s", rates[side], ratio[side], low[side], high[side], verdict)
}

function calls_text(side) {
    if (!((side, "total") in calls))
        return "-"
    return number(calls[side, "total"]) ((side, "strace") in calls ? " (strace)" : "")
}

function system_text(side,    user, kernel) {
    user = calls[side, "user-seconds"]
    kernel = calls[side, "system-seconds"]
    if (user + kernel <= 0)
        return "-"
    return sprintf("%.0f%%", kernel < 0 ? 0 : user < 0 ? 100 : 100 * kernel / (user + kernel))
}

# The calls that make up at least 1% of a side's total, most frequent first.
function mix_text(side,    text, name, best, shown, rest) {
    rest = calls[side, "total"]
    for (;;) {
        best = ""
        for (name in call_names)
            if (!(name in shown) && (best == "" || calls[side, name] > calls[side, best]))
                best = name
        if (best == "" || calls[side, best] < calls[side, "total"] / 100 || calls[side, best] < 0.0001)
            break
        shown[best]
        rest -= calls[side, best]
        text = text ", " best " " number(calls[side, best])
    }
    if (rest >= calls[side, "total"] / 100 && rest >= 0.0001)
        text = text ", other " number(rest)
    return text == "" ? "none" : substr(text, 3)
}

function class_sum(side, class,    members, count, at, total) {
    count = split(class in classes ? classes[class] : class, members, "+")
    for (at = 1; at <= count; at++)
        total += calls[side, members[at]]
    return total
}

# Fewer than one call in a thousand operations is within the noise of starting a run.
function checks_text(side,    checks, count, at, part, ours, theirs, gap, text) {
    count = split(ENVIRON["CHECKS"], checks, " ")
    for (at = 1; at <= count; at++) {
        split(checks[at], part, ":")
        ours = class_sum(0, part[1])
        theirs = class_sum(side, part[1])
        gap = ours > theirs ? ours - theirs : theirs - ours
        text = text "; " part[1] " " number(ours) " / " number(theirs) ", within " part[2] ": " \
            (gap < 0.001 || gap <= theirs * part[2] / 100 ? "met" : "**missed**")
    }
    return count ? substr(text, 3) : "-"
}

BEGIN {
    classes["writes"] = "write+writev+pwrite64+pwritev+pwritev2"
    classes["reads"] = "read+readv+pread64+preadv+preadv2"
    classes["syncs"] = "fsync+fdatasync+sync_file_range+msync"
    classes["transfers"] = "read+readv+write+writev+sendto+sendmsg+sendmmsg+recvfrom+recvmsg+recvmmsg"
}

$1 == "speed" {
    rates[$2] = number($3) " / " number($4)
    ratio[$2] = $5; low[$2] = $6; high[$2] = $7; pairs[$2] = $8
}
$1 == "calls" {
    calls[$2, $3] = $4
    if ($3 !~ /^(total|strace|.*-seconds)$/)
        call_names[$3]
}

END {
    sides = split(ENVIRON["NAMES"], names, "\n")
    for (side = 1; side < sides; side++) {
        lead = "| " ENVIRON["ID"] " | " names[side + 1] " | "
        counted = (side, "total") in calls
        print 1, lead speed_cells(side) " | " \
            calls_text(0) " / " calls_text(side) " | " system_text(0) " / " system_text(side) " |"
        if (counted)
            print 2, lead mix_text(0) " | " mix_text(side) " | " checks_text(side) " |"
    }
}
