/* Compiles a module: reads the objects that it imports, and works out each constant. */
#include "formats.h"

#include "../lexer.h"
#include <ktoll/memory.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct unit {
    struct app_lexer lexer;
    struct project_symbol *symbols; /* the imported ones first */
    size_t symbol_count;
};

static uint64_t sum(struct unit *unit);

static uint64_t factor(struct unit *unit)
{
    struct app_lexer *lexer = &unit->lexer;
    if (lexer->token.kind == APP_INTEGER)
        return app_lexer_next(lexer).integer;
    if (app_lexer_accept(lexer, "(")) {
        app_lexer_enter(lexer);
        uint64_t value = sum(unit);
        app_lexer_leave(lexer);
        app_lexer_expect(lexer, ")");
        return value;
    }
    for (size_t index = 0; index < unit->symbol_count; index++)
        if (app_lexer_accept(lexer, unit->symbols[index].name))
            return unit->symbols[index].value;
    app_lexer_fail(lexer, "that is not a number or a known constant");
    return 0;
}

static uint64_t product(struct unit *unit)
{
    uint64_t value = factor(unit);
    while (app_lexer_accept(&unit->lexer, "*"))
        value *= factor(unit);
    return value;
}

static uint64_t sum(struct unit *unit)
{
    for (uint64_t value = product(unit);;) {
        if (app_lexer_accept(&unit->lexer, "+"))
            value += product(unit);
        else if (app_lexer_accept(&unit->lexer, "-"))
            value -= product(unit);
        else
            return value;
    }
}

static void define(struct unit *unit)
{
    struct project_symbol symbol = {0};
    app_lexer_expect(&unit->lexer, "const");
    struct app_token name = app_lexer_take(&unit->lexer, APP_NAME);
    if (name.length >= sizeof symbol.name)
        app_lexer_fail(&unit->lexer, "the name is too long");
    else
        memcpy(symbol.name, name.text, name.length);
    app_lexer_expect(&unit->lexer, "=");
    symbol.value = sum(unit);
    app_lexer_expect(&unit->lexer, ";");
    *KT_APPEND(unit->symbols, unit->symbol_count) = symbol;
}

static int add_object(struct unit *unit, const char *path, struct kt_error *error)
{
    struct app_buffer object = {0};
    int result = app_buffer_add_file(&object, path, error);
    if (result == 0 && object.length % sizeof *unit->symbols != 0)
        result = kt_fail(error, "%s is not an object", path);
    for (size_t offset = 0; result == 0 && offset < object.length;
         offset += sizeof *unit->symbols) {
        struct project_symbol *symbol = KT_APPEND(unit->symbols, unit->symbol_count);
        memcpy(symbol, object.data + offset, sizeof *symbol);
        symbol->name[sizeof symbol->name - 1] = '\0';
    }
    app_buffer_free(&object);
    return result;
}

/* As with a compiler's search path, most places that are tried hold nothing. */
static int import(struct unit *unit, struct kt_error *error)
{
    static const char *const search_path[] = {"src", "lib", "obj"};
    struct app_token name = app_lexer_take(&unit->lexer, APP_NAME);
    app_lexer_expect(&unit->lexer, ";");
    if (unit->lexer.failed)
        return -1;
    for (size_t index = 0; index < KT_LENGTH(search_path); index++) {
        char path[64];
        struct stat status;
        snprintf(path, sizeof path, "%s/%.*s.o", search_path[index], (int)name.length, name.text);
        if (stat(path, &status) == 0)
            return add_object(unit, path, error);
    }
    return kt_fail(error, "%.*s has not been built", (int)name.length, name.text);
}

static int translate(struct unit *unit, const char *object_path, struct kt_error *error)
{
    while (app_lexer_accept(&unit->lexer, "import"))
        if (import(unit, error) != 0)
            return -1;
    size_t imported_count = unit->symbol_count;
    do
        define(unit);
    while (unit->lexer.token.kind != APP_END);
    if (unit->lexer.failed)
        return -1;
    return project_write(object_path, unit->symbols + imported_count,
                         (unit->symbol_count - imported_count) * sizeof *unit->symbols, error);
}

int project_compile(const char *source_path, const char *object_path, struct kt_error *error)
{
    struct app_buffer source = {0};
    struct unit unit = {0};
    int result = app_buffer_add_file(&source, source_path, error);
    if (result == 0) {
        app_lexer_start(&unit.lexer, source.data, error);
        if (translate(&unit, object_path, error) != 0)
            result = kt_fail_within(error, "%s", source_path);
    }
    free(unit.symbols);
    app_buffer_free(&source);
    return result;
}
