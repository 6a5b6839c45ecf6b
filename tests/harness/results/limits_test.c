/* The stated limits, and growth in proportion to the input. */
#include "loading.h"

#include <sys/resource.h>
#include <sys/stat.h>

#define HEADER "print \"label,test,unit,better,value\";"
#define XML_OPEN "print \"<PhoronixTestSuite>\";"
#define XML_CLOSE "print \"</PhoronixTestSuite>\""
#define RUN_OPEN "printf \"{\\\"format\\\":1,\\\"tests\\\":[],\\\"x\\\":\";"

/* An awk program writes the file, and gets n. */
static const char *generate(const char *program, unsigned n)
{
    struct test_output output = test_shell("awk -v n=%u 'BEGIN { %s }' >\"$T/file\"", n, program);

    assert_status(output, 0);
    return test_path("file");
}

static const struct {
    unsigned most;
    const char *program, *message;
} limits[] = {
    {RESULT_MAX_DEPTH,
     RUN_OPEN "for (i = 1; i < n; i++) printf \"[\"; for (i = 1; i < n; i++) printf \"]\"; "
              "print \"}\"",
     "64"},
    {RESULT_MAX_DEPTH,
     XML_OPEN "for (i = 1; i < n; i++) print \"<a>\"; for (i = 1; i < n; i++) print \"</a>\";"
              "print \"<Result><Title>t</Title><Data><Entry><Identifier>a</Identifier>"
              "<Value>1</Value></Entry></Data></Result>\";" XML_CLOSE,
     "line 65: elements nest deeper than the limit of 64 levels"},
    {RESULT_MAX_LABELS, HEADER "for (i = 0; i < n; i++) print i \",t,s,lower,1\"",
     "line 1002: there are more labels than the limit of 1000"},
    {RESULT_MAX_METRICS, HEADER "for (i = 0; i < n; i++) print \"a,t,u\" i \",lower,1\"",
     "more metrics than the limit of 32"},
    {RESULT_MAX_NAME_BYTES, HEADER "for (i = 0; i < n; i++) printf \"a\"; print \",t,s,lower,1\"",
     "line 2: the label is longer than the limit of 1000 bytes"},
    {RESULT_MAX_TESTS, HEADER "for (i = 0; i < n; i++) print \"a,\" i \",s,lower,1\"",
     "more tests than the limit of 100000"},
};

TEST_EACH(a_limit_is_reached_and_not_passed, KT_LENGTH(limits))
{
    load_operands(generate(limits[row].program, limits[row].most));
    assert_contains(refusal_of_operands(generate(limits[row].program, limits[row].most + 1)),
                    limits[row].message);
}

TEST(a_file_above_256_mib_is_refused)
{
    test_shell("truncate -s %zu \"$T/file\"", RESULT_MAX_BYTES + 1);
    assert_contains(refusal_of_operands(test_path("file")), "256 MiB");
}

/* Shapes that a careless reader would search again for every item. */
static const char *const shapes[] = {
    HEADER "for (i = 0; i < 4 * n; i++) print i % 2 \",t,s,lower,\" i + 1",
    HEADER "for (i = 0; i < n; i++) print i % 2 \",test number \" i - i % 2 \",seconds,lower,1\"",
    XML_OPEN
    "for (i = 0; i < n; i++) print \"<Result><Title>t</Title><Arguments>\" i \"</Arguments>"
    "<Data><Entry><Identifier>a</Identifier><Value>1</Value></Entry></Data></Result>\";" XML_CLOSE,
    XML_OPEN
    "printf \"<Result><Title>t</Title><Data><Entry><Identifier>a</Identifier><RawString>\";"
    "for (i = 0; i < 4 * n; i++) printf \"1<!-- -->&#58;\";"
    "print \"</RawString></Entry></Data></Result>\";" XML_CLOSE,
    "for (i = 0; i < n; i++) print \"Test \" i \"\\nPart\\ns < Lower Is Better\\na .. 1 |=======\"",
    "for (i = 0; i < n; i++) print \"{\\\"format\\\":1,\\\"label\\\":\\\"\" i % 2 \"\\\",\\\"tests"
    "\\\":[{\\\"id\\\":\\\"t\\\",\\\"status\\\":\\\"ok\\\",\\\"samples\\\":[\" i + 1 \"],"
    "\\\"metrics\\\":[{\\\"name\\\":\\\"n\\\",\\\"unit\\\":\\\"s\\\",\\\"better\\\":\\\"lower\\\"}]"
    "}]}\"",
};

/* The limit on CPU time is some twenty times what these take, and a busy machine does not use it
 * up. Quadratic work would pass it. */
TEST_EACH(time_and_memory_follow_the_size_of_the_file, KT_LENGTH(shapes))
{
    struct stat file;
    struct rusage usage;

    ck_assert_int_eq(stat(generate(shapes[row], TEST_SANITIZED ? 5000 : 80000), &file), 0);

    struct test_output output =
        test_shell("ulimit -t 15; ktoll report \"$T/file\" -o - >/dev/null");

    assert_status(output, 0);
    ck_assert_int_eq(getrusage(RUSAGE_CHILDREN, &usage), 0);
    if (!TEST_SANITIZED)
        ck_assert_int_lt(usage.ru_maxrss * 1024, 100 * file.st_size);
}
