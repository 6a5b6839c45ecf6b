#include "privacy.h"

#include "harness/host/host.h"
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define WORD_ENDS " \t\n=:;,'\"()"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

#define SECRET_NAMES                                                                               \
    "@(*@(token|secret|passw|passphrase|auth|cred|cookie|bearer|signature|session|private)*|"      \
    "*@(key|keys|pass|pwd|_pw|_pat|pin|sig|dsn)|basic)"
#define PLAIN_NAMES                                                                                \
    "@(LD_*|MALLOC_*|GLIBC_TUNABLES|*MALLOC_CONF|TCMALLOC_*|MIMALLOC_*|LANG|LC_*|TZ)"
#define PLAIN_VALUES                                                                               \
    "@(|?(-)[0-9]?([0-9])?([0-9])?([0-9])?([0-9])?([0-9])?([0-9])?([0-9])?([0-9])?(.+([0-9]))"     \
    "?([kmgt%])|on|off|yes|no|true|false|always|never|auto|none|enabled|disabled|[a-z])"

/* A shorter secret would be found in every sentence. */
enum { SHORTEST_SOUGHT_SECRET = 4 };

static bool matches(const char *pattern, const char *text, size_t length)
{
    KT_SCOPED_MEMORY char *word = kt_copy_bytes(text, length);
    return fnmatch(pattern, word, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

void privacy_add_path(struct privacy *privacy, const char *path)
{
    char *absolute = realpath(path, NULL);
    kt_strings_add(&privacy->paths, absolute ? absolute : path);
    free(absolute);
}

void privacy_free(struct privacy *privacy)
{
    kt_strings_free(&privacy->paths);
    kt_strings_free(&privacy->secrets);
}

/* The length of the private path that starts a word here, or 0. */
static size_t path_length(const struct privacy *privacy, const char *word)
{
    size_t known = 0;
    for (size_t i = 0; i < privacy->paths.count; i++) {
        const char *path = privacy->paths.items[i];
        size_t end = strlen(path);
        /* A relative one must not be found at the start of another word. */
        if (end > known && kt_starts_with(word, path) &&
            (*word == '/' || strchr("/" WORD_ENDS, word[end])))
            known = end;
    }
    size_t length = known + strcspn(word + known, WORD_ENDS);
    if (known && *word != '/')
        return length;
    bool is_path = *word == '/' || *word == '~' || *word == '.';
    bool is_public = kt_starts_with(word, "/proc/") || kt_starts_with(word, "/sys/");
    return is_path && !is_public && memchr(word, '/', length) ? length : 0;
}

static char *without_names(const struct privacy *privacy, const char *text)
{
    KT_SCOPED(kt_text_free) struct kt_text pathless = {0};
    while (text && *text) {
        size_t path = privacy->anonymous ? path_length(privacy, text) : 0;
        size_t word = strcspn(text, WORD_ENDS), length = path ? path : word ? word : 1;
        kt_text_add_bytes(&pathless, path ? "<path>" : text, path ? strlen("<path>") : length);
        text += length;
    }
    return host_without_names(pathless.data);
}

static void hide(struct privacy *privacy, struct kt_text *shown, const char *text, size_t length)
{
    KT_SCOPED_MEMORY char *secret = kt_copy_bytes(text, length);
    size_t index = 0;
    while (index < privacy->secrets.count && strcmp(privacy->secrets.items[index], secret) != 0)
        index++;
    if (index == privacy->secrets.count)
        kt_strings_add(&privacy->secrets, secret);
    kt_text_printf(shown, "<hidden %zu>", index + 1);
}

/* The length of a shell word. Inside quotes, it reaches to their end. */
static size_t word_length(const char *text, char open_quote)
{
    size_t length = 0;
    for (char quote = 0; text[length]; length++) {
        char letter = text[length];
        if (open_quote ? letter == open_quote : !quote && strchr(" \t\n;&|", letter))
            break;
        if (letter == '\\' && text[length + 1])
            length++;
        else if (!open_quote && (quote ? letter == quote : letter == '\'' || letter == '"'))
            quote = (char)(quote ? 0 : letter);
    }
    return length;
}

/* How much stands here before a secret: NAME=, "Header: ", a key of JSON, --flag and a space, -u
 * before USER:PASSWORD, or :// before credentials. 0 if none follows. */
static size_t lead_to_secret(const char *text, size_t name)
{
    const char *after = text + name;
    if (kt_starts_with(after + (*after == '\\'), "\":"))
        return matches(SECRET_NAMES, text, name) ? name + strspn(after, "\\\": ") : 0;
    if (matches("-u?*", text, name) && *after == ':')
        return strlen("-u");
    size_t gap = *after == '=' ? 1 : (*after == ':') + strspn(after + (*after == ':'), " \t");
    if (kt_starts_with(after, "://"))
        return memchr(after + 3, '@', strcspn(after + 3, "/ \t\n")) ? name + 3 : 0;
    if (matches("@(-u|--user)", text, name))
        return memchr(after + gap, ':', word_length(after + gap, 0)) ? name + gap : 0;
    if (matches("-[ap]", text, name) && gap)
        return isalpha((unsigned char)after[gap + strspn(after + gap, "'\"0123456789")])
                   ? name + gap
                   : 0;
    bool takes_value = *after == '=' || *after == ':' || (*text == '-' && after[gap] != '-') ||
                       matches("@(bearer|basic)", text, name);
    return gap && takes_value && matches(SECRET_NAMES, text, name) ? name + gap : 0;
}

static void add_without_secrets(struct privacy *privacy, struct kt_text *shown, const char *text)
{
    /* For other programs, such a word is an option like -pthread. */
    bool joins_password = matches("*@(mysql|mariadb|sshpass)*", text, strlen(text));
    for (char quote = 0; *text;) {
        size_t name = strspn(text, NAME_LETTERS), lead = name ? lead_to_secret(text, name) : 0;
        if (joins_password && kt_starts_with(text, "-p") && !isspace((unsigned char)text[2]))
            lead = strlen("-p");
        size_t kept = lead ? lead : name ? name : 1, secret = 0;
        if (lead > name && kt_starts_with(text + name, "://"))
            secret =
                (size_t)((const char *)memrchr(text + lead, '@', strcspn(text + lead, "/ \t\n")) -
                         (text + lead));
        else if (lead)
            secret = word_length(text + lead, quote);
        else if (quote ? *text == quote : *text == '\'' || *text == '"')
            quote = (char)(quote ? 0 : *text);
        kt_text_add_bytes(shown, text, kept);
        if (secret)
            hide(privacy, shown, text + kept, secret);
        text += kept + secret;
    }
}

static void add_command(struct privacy *privacy, struct kt_text *shown, const char *command)
{
    add_without_secrets(privacy, shown, command);
    if (!privacy->anonymous)
        return;
    const char *program = command + strspn(command, " ");
    while (program[strspn(program, NAME_LETTERS)] == '=') {
        program += word_length(program, 0);
        program += strspn(program, " \t\n;&|");
    }
    size_t length = word_length(program, 0);
    const char *slash = memrchr(program, '/', length), *name = slash ? slash + 1 : program;
    kt_text_free(shown);
    kt_text_add_bytes(shown, name, strspn(name, NAME_LETTERS));
    if (strcmp(command, shown->data) != 0) {
        kt_text_add(shown, " ");
        hide(privacy, shown, command, strlen(command));
    }
}

/* These are known for paths even if they are relative, or hold spaces. */
static bool is_path_option(const char *name, const char *value)
{
    return matches("?(*:)@(dir|kernel|LD_LIBRARY_PATH)", name, strlen(name)) ||
           (matches("@(LD_PRELOAD|LD_AUDIT)", name, strlen(name)) && strchr(value, '/'));
}

char *privacy_option(struct privacy *privacy, const char *name, const char *value)
{
    KT_SCOPED(kt_text_free) struct kt_text shown = {0};
    if (privacy->anonymous && *value && is_path_option(name, value)) {
        kt_strings_add_once(&privacy->paths, value);
        return kt_copy("<path>");
    }
    if (matches("?(*:)@(wrap|hook|command|prepare|server)", name, strlen(name)))
        add_command(privacy, &shown, value);
    else if (*value && matches(SECRET_NAMES, name, strlen(name)))
        hide(privacy, &shown, value, strlen(value));
    else
        add_without_secrets(privacy, &shown, value);
    return without_names(privacy, shown.data);
}

char *privacy_change(struct privacy *privacy, const char *change)
{
    bool is_variable = kt_starts_with(change, "env:");
    bool assigns =
        is_variable || kt_starts_with(change, "set:") || kt_starts_with(change, "sysctl:");
    const char *name = assigns ? strchr(change, ':') + 1 : change;
    size_t length = strcspn(name, name > change ? "=" : ":");
    if (!name[length])
        return kt_copy(change);
    const char *value = name + length + 1;
    bool is_unknown = is_variable && !matches(PLAIN_NAMES, name, length) &&
                      !matches(PLAIN_VALUES, value, strlen(value));
    KT_SCOPED_MEMORY char *key = kt_copy_bytes(name, length);
    KT_SCOPED_MEMORY char *shown = privacy_option(privacy, is_unknown ? "secret" : key, value);
    return kt_format("%.*s%s", (int)(value - change), change, shown);
}

char *privacy_text(const struct privacy *privacy, const char *text)
{
    KT_SCOPED(kt_text_free) struct kt_text shown = {0};
    while (*text) {
        size_t longest = 0, found = 0;
        for (size_t i = 0; i < privacy->secrets.count; i++) {
            /* A program gets a word without its quotes. */
            const char *secret = privacy->secrets.items[i];
            bool quoted = *secret == '\'' || *secret == '"';
            size_t length = strlen(secret);
            length -= quoted && length > 1 ? 2 : 0;
            if (length >= SHORTEST_SOUGHT_SECRET && length > longest &&
                strncmp(text, secret + quoted, length) == 0) {
                longest = length;
                found = i;
            }
        }
        if (longest)
            kt_text_printf(&shown, "<hidden %zu>", found + 1);
        else
            kt_text_add_bytes(&shown, text, 1);
        text += longest ? longest : 1;
    }
    return without_names(privacy, shown.data);
}
