# One row's lines of both tables, from the files that measure.bash describes. Each line starts with
# its table's number. The environment has ID, FIGURE_NAME, NAMES, TARGET, CEILING and CHECKS.

# The 97.5th percentile of Student's t: exact to 9 degrees of freedom, then Fisher's expansion.
function t_quantile(degrees,    exact) {
    split("12.706 4.303 3.182 2.776 2.571 2.447 2.365 2.306 2.262", exact, " ")
    if (degrees <= 9)
        return exact[degrees]
    return 1.959964 + 2.37227 / degrees + 2.8225 / degrees ^ 2 + 2.556 / degrees ^ 3
}

function observe(series, ratio) {
    samples[series]++
    sum[series] += log(ratio)
    squares[series] += log(ratio) ^ 2
}

# Sets middle, low and high: the geometric mean of a series and its 95% interval.
function estimate(series,    count, mean, variance, margin) {
    count = samples[series]
    mean = sum[series] / count
    variance = count > 1 ? (squares[series] - count * mean ^ 2) / (count - 1) : 0
    margin = variance > 0 ? t_quantile(count - 1) * sqrt(variance / count) : 0
    middle = exp(mean)
    low = exp(mean - margin)
    high = exp(mean + margin)
}

function number(value) {
    if (value >= 999500)
        return sprintf("%.3gM", value / 1e6)
    if (value >= 999.5)
        return sprintf("%.3gk", value / 1e3)
    return value < 0.00005 ? "0" : sprintf(value < 0.01 ? "%.4f" : "%.3g", value)
}

function rate_text(side) {
    if (!samples["rate" side])
        return "-"
    estimate("rate" side)
    return number(middle)
}

function speed_cells(side,    count, ratio, target, verdict) {
    count = samples["speed" side]
    if (!count)
        return "- | -"
    estimate("speed" side)
    ratio = sprintf(count > 1 ? "%.2f (%.2f to %.2f)" : "%.2f", middle, low, high)
    target = ENVIRON["TARGET"]
    if (count < 10)
        verdict = "only " count " pairs"
    else if (target == "")
        verdict = "none"
    else
        verdict = target ": " (high < target + 0 ? "**missed**" : "met")
    if (count >= 10 && ENVIRON["CEILING"] != "" && low > ENVIRON["CEILING"] + 0)
        verdict = verdict ", above " ENVIRON["CEILING"]
    return ratio " | " verdict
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

$2 != ENVIRON["FIGURE_NAME"] { next }
FILENAME ~ /speed$/ { rate[$1, $3] = $4; rounds[$3]; observe("rate" $1, $4) }
FILENAME ~ /calls$/ {
    calls[$1, $3] = $4
    if ($3 !~ /^(total|strace|.*-seconds)$/)
        call_names[$3]
}

END {
    sides = split(ENVIRON["NAMES"], names, "\n")
    for (side = 1; side < sides; side++) {
        for (round in rounds)
            observe("speed" side, rate[0, round] / rate[side, round])
        lead = "| " ENVIRON["ID"] " | " names[side + 1] " | "
        counted = (side, "total") in calls
        print 1, lead rate_text(0) " / " rate_text(side) " | " speed_cells(side) " | " \
            calls_text(0) " / " calls_text(side) " | " system_text(0) " / " system_text(side) " |"
        if (counted)
            print 2, lead mix_text(0) " | " mix_text(side) " | " checks_text(side) " |"
    }
}
