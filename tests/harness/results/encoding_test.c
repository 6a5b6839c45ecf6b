/* Every kind of file, in every way that an editor or a shell saves it. */
#include "loading.h"

static const char *const files[] = {
    "csv/plain.csv",       "phoronix_xml/composite.xml", "phoronix_text/export.txt",
    "result_json/ab.json", "phoronix_csv/export.csv",    "phoronix_json/export.json",
    "hyperfine/scan.json"};

static const char *const savings[] = {
    "printf '\\357\\273\\277'; cat",
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "cat; printf '\\032'",
    "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16",
    "printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE",
};

TEST_EACH(a_saved_file_gives_the_same_figures_under_any_name, KT_LENGTH(files))
{
    const char *clean = figures(load_text(test_shell("cat " SEEDS "%s", files[row]).out));

    for (size_t i = 0; i < KT_LENGTH(savings); i++) {
        struct test_output saved =
            test_shell("{ %s; } <" SEEDS "%s >\"$T/saved.dat\"", savings[i], files[row]);

        assert_status(saved, 0);
        ck_assert_msg(strcmp(figures(load_operands(test_path("saved.dat"))), clean) == 0,
                      "%s differs after %s", files[row], savings[i]);
    }
}

TEST(letters_outside_ascii_survive)
{
    test_write("wide", CSV_HEADER "\U0001f680,\u901f,\u00b5s,lower,1\n");
    test_shell("iconv -f UTF-8 -t UTF-16 <\"$T/wide\" >\"$T/16\"");
    ck_assert_str_eq(figures(load_operands(test_path("16"))),
                     "\U0001f680/\u901f/ \u00b5s lower: 1\n");
    ck_assert_str_eq(figures(load_text(CSV_HEADER "\x80,t,\xb5s,lower,1\n")),
                     "\u20ac/t/ \u00b5s lower: 1\n");
}

static const char *const binaries[][2] = {
    {"PK\\003\\004", "save the sheet as CSV"},
    {"\\037\\213\\010", "compressed with gzip"},
    {"label\\nmore\\000", "line 2: it is damaged"},
    {"\\377\\376a\\000b", "line 1: it is damaged"},
    {"a\\000b\\000", "iconv -f ENCODING -t UTF-8"},
    {"\\377\\376\\000\\000a\\000\\000\\000", "iconv -f ENCODING -t UTF-8"},
    {"<?xml version=\"1.0\" encoding=\"Shift_JIS\"?><PhoronixTestSuite>",
     "iconv -f Shift_JIS -t UTF-8"},
};

TEST_EACH(a_file_that_is_no_known_text_is_named_for_what_it_is, KT_LENGTH(binaries))
{
    test_shell("printf '%s' >\"$T/file\"", binaries[row][0]);
    assert_contains(refusal_of_operands(test_path("file")), binaries[row][1]);
}
