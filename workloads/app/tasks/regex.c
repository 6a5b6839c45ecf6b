/* Searches lines of DNA with a backtracking matcher, in which each node of a pattern calls the
 * next. The expected matches come from the C library's regexec. */
#include "tasks.h"

#include <regex.h>

enum { LINES = 64, LINE_LETTERS = 60, MAX_NODES = 256 };

static const char *const patterns[] = {
    "agg[ct]a+t|tt(ac|ga)c",
    "a(c|gt)*tt.?ag",
    "(ga|tc)+c[ag][ag]+t",
    "^[acg]+t[cg]*a.*gga$",
};

struct node;
/* Whether the rest of the pattern matches from here. */
typedef bool matcher(const struct node *node, const char *line, const char *at);

struct node {
    matcher *match;
    struct node *next, *other;
    uint32_t letters; /* a bit for each of a to z */
};

/* Its last node has no next yet. */
struct piece {
    struct node *first, *last;
};

struct state {
    char lines[LINES][LINE_LETTERS + 1];
    const struct node *starts[KT_LENGTH(patterns)];
    struct node nodes[MAX_NODES];
    size_t node_count;
    const char *cursor; /* while compiling */
};

static uint32_t bit_of(char letter)
{
    return letter ? UINT32_C(1) << (letter - 'a') : 0;
}

static bool pass(const struct node *node, const char *line, const char *at)
{
    return !node->next || node->next->match(node->next, line, at);
}

static bool letter(const struct node *node, const char *line, const char *at)
{
    return (node->letters & bit_of(*at)) && pass(node, line, at + 1);
}

static bool either(const struct node *node, const char *line, const char *at)
{
    return node->other->match(node->other, line, at) || pass(node, line, at);
}

static bool line_start(const struct node *node, const char *line, const char *at)
{
    return at == line && pass(node, line, at);
}

static bool line_end(const struct node *node, const char *line, const char *at)
{
    return *at == '\0' && pass(node, line, at);
}

static struct piece single(struct state *state, matcher *match, uint32_t letters)
{
    struct node *node = &state->nodes[state->node_count++];
    *node = (struct node){.match = match, .letters = letters};
    return (struct piece){node, node};
}

static struct piece alternatives(struct state *state);

static struct piece atom(struct state *state)
{
    char first = *state->cursor++;
    if (first == '(') {
        struct piece group = alternatives(state);
        state->cursor++;
        return group;
    }
    if (first == '^' || first == '$')
        return single(state, first == '^' ? line_start : line_end, 0);
    if (first != '[')
        return single(state, letter, first == '.' ? UINT32_MAX : bit_of(first));
    uint32_t letters = 0;
    while ((first = *state->cursor++) != ']')
        letters |= bit_of(first);
    return single(state, letter, letters);
}

static struct piece repetition(struct state *state)
{
    struct piece body = atom(state);
    char kind = *state->cursor;
    if (kind != '*' && kind != '+' && kind != '?')
        return body;
    state->cursor++;
    struct node *fork = single(state, either, 0).first;
    fork->other = body.first;
    if (kind == '?') {
        fork->next = body.last->next = single(state, pass, 0).first;
        return (struct piece){fork, fork->next};
    }
    body.last->next = fork;
    return (struct piece){kind == '*' ? fork : body.first, fork};
}

static struct piece alternatives(struct state *state)
{
    struct piece left = repetition(state);
    while (*state->cursor && *state->cursor != '|' && *state->cursor != ')') {
        struct piece more = repetition(state);
        left.last->next = more.first;
        left.last = more.last;
    }
    if (*state->cursor != '|')
        return left;
    state->cursor++;
    struct piece right = alternatives(state);
    struct piece both = {single(state, either, 0).first, single(state, pass, 0).first};
    both.first->other = left.first;
    both.first->next = right.first;
    left.last->next = right.last->next = both.last;
    return both;
}

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    (void)random; /* other lines would be another amount of work */
    struct state *state = job->state;
    for (size_t place = 0; place < (size_t)LINES * LINE_LETTERS; place++)
        state->lines[place / LINE_LETTERS][place % LINE_LETTERS] = "acgt"[kt_mix(place) % 4];
    for (size_t index = 0; index < KT_LENGTH(patterns); index++) {
        state->cursor = patterns[index];
        state->starts[index] = alternatives(state).first;
        regex_t reference;
        if (regcomp(&reference, patterns[index], REG_EXTENDED | REG_NOSUB) != 0)
            return kt_fail(error, "the C library cannot compile %s", patterns[index]);
        for (size_t line = 0; line < LINES; line++)
            job->expected =
                app_fold(job->expected, regexec(&reference, state->lines[line], 0, NULL, 0) == 0);
        regfree(&reference);
    }
    return 0;
}

static bool occurs(const struct node *start, const char *line)
{
    for (const char *at = line; *at; at++)
        if (start->match(start, line, at))
            return true;
    return false;
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    (void)error;
    const struct state *state = job->state;
    for (size_t index = 0; index < KT_LENGTH(patterns); index++)
        for (size_t line = 0; line < LINES; line++)
            *answer = app_fold(*answer, occurs(state->starts[index], state->lines[line]));
    return 0;
}

const struct app_task app_regex = {"regex", sizeof(struct state), create, run};
