#include "harness/experiment/privacy.h"
#include "tests/support/test.h"

#include <stdlib.h>

/* A change as typed, as stored, and as stored with --anonymous. */
static const char *const changes[][3] = {
    {"seccomp", "seccomp", "seccomp"},
    {"env:THREADS=16", "env:THREADS=16", "env:THREADS=16"},
    {"env:FEATURE=off", "env:FEATURE=off", "env:FEATURE=off"},
    {"env:API_TOKEN=x", "env:API_TOKEN=<hidden 1>", "env:API_TOKEN=<hidden 1>"},
    {"env:DB_PIN=1234", "env:DB_PIN=<hidden 1>", "env:DB_PIN=<hidden 1>"},
    {"env:ANYTHING=s3cr3t", "env:ANYTHING=<hidden 1>", "env:ANYTHING=<hidden 1>"},
    {"env:LD_PRELOAD=/opt/j.so", "env:LD_PRELOAD=/opt/j.so", "env:LD_PRELOAD=<path>"},
    {"env:LD_PRELOAD=j.so", "env:LD_PRELOAD=j.so", "env:LD_PRELOAD=j.so"},
    {"env:LD_PRELOAD=acme/j.so", "env:LD_PRELOAD=acme/j.so", "env:LD_PRELOAD=<path>"},
    {"env:LD_LIBRARY_PATH=acme", "env:LD_LIBRARY_PATH=acme", "env:LD_LIBRARY_PATH=<path>"},
    {"dir:clients/acme", "dir:clients/acme", "dir:<path>"},
    {"kernel:/boot/for acme", "kernel:/boot/for acme", "kernel:<path>"},
    {"set:kv.*:dir=acme", "set:kv.*:dir=acme", "set:kv.*:dir=<path>"},
    {"set:kv.*:num=1M", "set:kv.*:num=1M", "set:kv.*:num=1M"},
    {"hook:sysctl -q net.core.busy_read=50", "hook:sysctl -q net.core.busy_read=50",
     "hook:sysctl <hidden 1>"},
    {"wrap:/opt/bin/box", "wrap:/opt/bin/box", "wrap:box <hidden 1>"},
    {"wrap:env", "wrap:env", "wrap:env"},
    {"wrap:PGPASSWORD='a b' box", "wrap:PGPASSWORD=<hidden 1> box", "wrap:box <hidden 2>"},
    {"hook:x --api-key abc --token=def -v", "hook:x --api-key <hidden 1> --token=<hidden 2> -v",
     "hook:x <hidden 3>"},
    {"hook:curl -H 'Authorization: Bearer abc' -u me:pw h",
     "hook:curl -H 'Authorization: <hidden 1>' -u <hidden 2> h", "hook:curl <hidden 3>"},
    {"hook:get https://me:p@w@h/x?sig=abc", "hook:get https://<hidden 1>@h/x?sig=<hidden 2>",
     "hook:get <hidden 3>"},
    {"hook:mysql -pabc -e x", "hook:mysql -p<hidden 1> -e x", "hook:mysql <hidden 2>"},
    {"hook:mysql -pab://c", "hook:mysql -p<hidden 1>", "hook:mysql <hidden 2>"},
    {"hook:curl -ume://pw", "hook:curl -u<hidden 1>", "hook:curl <hidden 2>"},
    {"hook:cc -pthread -p 80 -a 9b", "hook:cc -pthread -p 80 -a <hidden 1>", "hook:cc <hidden 2>"},
    {"hook:curl -ume:pw -d {\"password\":\"pw2\"} GIT_PAT=x",
     "hook:curl -u<hidden 1> -d {\"password\":\"<hidden 2>\"} GIT_PAT=<hidden 3>",
     "hook:curl <hidden 4>"},
};

TEST_EACH(a_change_is_stored_without_its_secrets, 2 * KT_LENGTH(changes))
{
    struct privacy privacy = {.anonymous = row % 2};
    char *shown = privacy_change(&privacy, changes[row / 2][0]);
    ck_assert_str_eq(shown, changes[row / 2][1 + row % 2]);
    free(shown);
    privacy_free(&privacy);
}

TEST(a_relative_path_that_was_given_is_hidden_in_a_reason)
{
    KT_SCOPED(privacy_free) struct privacy privacy = {.anonymous = true};
    free(privacy_change(&privacy, "dir:for acme"));
    free(privacy_change(&privacy, "dir:for acme/x"));
    KT_SCOPED_MEMORY char *shown = privacy_text(&privacy, "open for acme/xy: no for acmes");
    ck_assert_str_eq(shown, "open <path>: no for acmes");
}
