# Makes one table of a comparison in CSV: a row for each test, and a column for each side.
BEGIN { FS = "," }

{ sub(/\r$/, "") }

NR == 1 {
    for (i = 1; i <= NF; i++) at[$i] = i
    next
}

function percent(column) {
    return $at[column] == "" ? "?" : sprintf("%+.1f", 100 * ($at[column] - 1))
}

$at["kind"] == "test" {
    side = $at["label"]
    test = $at["id"]
    if (!seen["side", side]++) sides[++side_count] = side
    if (!seen["test", test]++) tests[++test_count] = test
    cell[test, side] = percent("speedup") "% (" percent("low") " to " percent("high") ")"
}

# The note is the last field, and the only one here that may hold a comma.
$at["kind"] == "warning" || $at["kind"] == "left-out" {
    note = $0
    for (i = 1; i < at["note"]; i++) sub(/^[^,]*,/, "", note)
    gsub(/^"|"$/, "", note)
    gsub(/""/, "\"", note)
    if (!seen["note", note]++) notes = notes "\n- " note
}

END {
    for (t = 0; test_count && t <= test_count; t++) {
        printf "%-20s", t ? tests[t] : "Speed (95% interval)"
        for (s = 1; s <= side_count; s++) printf " %25s", t ? cell[tests[t], sides[s]] : sides[s]
        print ""
    }
    if (notes) print notes
}
