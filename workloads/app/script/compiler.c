/* One pass of recursive descent, straight to bytecode. */
#include "script.h"

#include "../lexer.h"
#include <ktoll/memory.h>
#include <stdlib.h>

enum { MAX_NAMES = 64, TIGHTEST_LEVEL = 2 };

struct names {
    struct app_token items[MAX_NAMES];
    size_t count;
};

struct compiler {
    struct app_lexer lexer;
    struct script_program *program;
    struct names functions, slots;
};

static const struct binary_operator {
    const char *text;
    int level;
    enum script_opcode opcode;
    bool negated;
} operators[] = {
    {"==", 0, SCRIPT_EQUAL},      {"!=", 0, SCRIPT_EQUAL, true}, {"<", 0, SCRIPT_LESS},
    {">=", 0, SCRIPT_LESS, true}, {">", 0, SCRIPT_GREATER},      {"<=", 0, SCRIPT_GREATER, true},
    {"+", 1, SCRIPT_ADD},         {"-", 1, SCRIPT_SUBTRACT},     {"*", 2, SCRIPT_MULTIPLY},
    {"/", 2, SCRIPT_DIVIDE},      {"%", 2, SCRIPT_REMAINDER},
};

static size_t emit(struct compiler *compiler, enum script_opcode opcode, int64_t operand)
{
    struct script_program *program = compiler->program;
    *KT_APPEND(program->code, program->code_length) =
        (struct script_instruction){.opcode = opcode, .operand = operand};
    return program->code_length - 1;
}

static void land_here(struct compiler *compiler, size_t jump)
{
    compiler->program->code[jump].operand = (int64_t)(compiler->program->code_length - jump);
}

static int64_t declare(struct compiler *compiler, struct names *names, struct app_token name)
{
    if (names->count == MAX_NAMES)
        app_lexer_fail(&compiler->lexer, "there are too many names");
    else
        names->items[names->count++] = name;
    return (int64_t)names->count - 1;
}

/* The latest declaration, or -1. */
static int64_t find(const struct names *names, const struct app_token *name)
{
    int64_t index = (int64_t)names->count - 1;
    while (index >= 0 && !app_tokens_equal(&names->items[index], name))
        index--;
    return index;
}

static void operation(struct compiler *compiler, int level);

static void expression(struct compiler *compiler)
{
    app_lexer_enter(&compiler->lexer);
    operation(compiler, 0);
    app_lexer_leave(&compiler->lexer);
}

static void parenthesised(struct compiler *compiler)
{
    app_lexer_expect(&compiler->lexer, "(");
    expression(compiler);
    app_lexer_expect(&compiler->lexer, ")");
}

static void named_value(struct compiler *compiler)
{
    struct app_token name = app_lexer_take(&compiler->lexer, APP_NAME);
    int64_t index = find(&compiler->slots, &name);
    if (index >= 0) {
        emit(compiler, SCRIPT_LOAD, index);
    } else if ((index = find(&compiler->functions, &name)) >= 0) {
        emit(compiler, SCRIPT_FUNCTION, index);
    } else if (app_token_is(&name, "array") || app_token_is(&name, "floor")) {
        parenthesised(compiler);
        emit(compiler, app_token_is(&name, "array") ? SCRIPT_ARRAY : SCRIPT_FLOOR, 0);
    } else {
        app_lexer_fail(&compiler->lexer, "the name is not declared");
    }
}

static void call(struct compiler *compiler)
{
    int64_t count = 0;
    for (; app_lexer_until(&compiler->lexer, ")"); count++) {
        if (count > 0)
            app_lexer_expect(&compiler->lexer, ",");
        expression(compiler);
    }
    emit(compiler, SCRIPT_CALL, count);
}

static void operand(struct compiler *compiler)
{
    struct app_lexer *lexer = &compiler->lexer;
    if (lexer->token.kind == APP_INTEGER) {
        emit(compiler, SCRIPT_INTEGER, (int64_t)app_lexer_next(lexer).integer);
    } else if (lexer->token.kind == APP_REAL) {
        size_t place = emit(compiler, SCRIPT_REAL, 0);
        compiler->program->code[place].real = app_lexer_next(lexer).real;
    } else if (app_token_is(&lexer->token, "(")) {
        parenthesised(compiler);
    } else {
        named_value(compiler);
    }
    for (;;) {
        if (app_lexer_accept(lexer, "(")) {
            call(compiler);
        } else if (app_lexer_accept(lexer, "[")) {
            expression(compiler);
            app_lexer_expect(lexer, "]");
            emit(compiler, SCRIPT_GET, 0);
        } else {
            return;
        }
    }
}

static const struct binary_operator *accept_operator(struct compiler *compiler, int level)
{
    for (size_t index = 0; index < KT_LENGTH(operators); index++)
        if (operators[index].level == level &&
            app_lexer_accept(&compiler->lexer, operators[index].text))
            return &operators[index];
    return NULL;
}

static void operation(struct compiler *compiler, int level)
{
    if (level > TIGHTEST_LEVEL) {
        operand(compiler);
        return;
    }
    operation(compiler, level + 1);
    for (const struct binary_operator *found; (found = accept_operator(compiler, level));) {
        operation(compiler, level + 1);
        emit(compiler, found->opcode, 0);
        if (found->negated)
            emit(compiler, SCRIPT_NOT, 0);
    }
}

/* The target of an assignment is compiled as a value, and its last instruction then turned round.
 */
static void assignment_or_call(struct compiler *compiler)
{
    struct script_program *program = compiler->program;
    expression(compiler);
    if (!app_lexer_accept(&compiler->lexer, "=")) {
        emit(compiler, SCRIPT_DROP, 0);
        return;
    }
    struct script_instruction target = program->code[program->code_length - 1];
    if (target.opcode != SCRIPT_LOAD && target.opcode != SCRIPT_GET)
        app_lexer_fail(&compiler->lexer, "only a variable or an element can be assigned");
    program->code_length--;
    expression(compiler);
    emit(compiler, target.opcode == SCRIPT_LOAD ? SCRIPT_STORE : SCRIPT_SET, target.operand);
}

static int64_t variable(struct compiler *compiler)
{
    struct app_token name = app_lexer_take(&compiler->lexer, APP_NAME);
    app_lexer_expect(&compiler->lexer, "=");
    expression(compiler);
    int64_t slot = declare(compiler, &compiler->slots, name);
    emit(compiler, SCRIPT_STORE, slot);
    return slot;
}

static void block(struct compiler *compiler);

/* The condition starts at `top` and has been compiled. A counter of -1 means none. */
static void loop_body(struct compiler *compiler, size_t top, int64_t counter)
{
    size_t leave = emit(compiler, SCRIPT_JUMP_UNLESS, 0);
    block(compiler);
    if (counter >= 0)
        emit(compiler, SCRIPT_INCREMENT, counter);
    emit(compiler, SCRIPT_JUMP, (int64_t)top - (int64_t)compiler->program->code_length);
    land_here(compiler, leave);
}

static void for_loop(struct compiler *compiler)
{
    app_lexer_expect(&compiler->lexer, "(");
    int64_t counter = variable(compiler);
    app_lexer_expect(&compiler->lexer, ",");
    size_t top = emit(compiler, SCRIPT_LOAD, counter);
    expression(compiler);
    app_lexer_expect(&compiler->lexer, ")");
    emit(compiler, SCRIPT_LESS, 0);
    loop_body(compiler, top, counter);
}

static void conditional(struct compiler *compiler)
{
    parenthesised(compiler);
    size_t skip = emit(compiler, SCRIPT_JUMP_UNLESS, 0);
    block(compiler);
    if (app_lexer_accept(&compiler->lexer, "else")) {
        size_t leave = emit(compiler, SCRIPT_JUMP, 0);
        land_here(compiler, skip);
        block(compiler);
        skip = leave;
    }
    land_here(compiler, skip);
}

static void simple_statement(struct compiler *compiler)
{
    if (app_lexer_accept(&compiler->lexer, "var")) {
        variable(compiler);
    } else if (app_lexer_accept(&compiler->lexer, "return")) {
        expression(compiler);
        emit(compiler, SCRIPT_RETURN, 0);
    } else {
        assignment_or_call(compiler);
    }
    app_lexer_expect(&compiler->lexer, ";");
}

static void block(struct compiler *compiler)
{
    struct app_lexer *lexer = &compiler->lexer;
    app_lexer_enter(lexer);
    app_lexer_expect(lexer, "{");
    while (app_lexer_until(lexer, "}")) {
        if (app_lexer_accept(lexer, "if")) {
            conditional(compiler);
        } else if (app_lexer_accept(lexer, "for")) {
            for_loop(compiler);
        } else if (app_lexer_accept(lexer, "while")) {
            size_t top = compiler->program->code_length;
            parenthesised(compiler);
            loop_body(compiler, top, -1);
        } else {
            simple_statement(compiler);
        }
    }
    app_lexer_leave(lexer);
}

static void function(struct compiler *compiler)
{
    struct app_lexer *lexer = &compiler->lexer;
    struct script_program *program = compiler->program;
    struct script_function made = {.entry = program->code_length};
    compiler->slots.count = 0;
    app_lexer_expect(lexer, "func");
    declare(compiler, &compiler->functions, app_lexer_take(lexer, APP_NAME));
    app_lexer_expect(lexer, "(");
    for (; app_lexer_until(lexer, ")"); made.parameter_count++) {
        if (made.parameter_count > 0)
            app_lexer_expect(lexer, ",");
        declare(compiler, &compiler->slots, app_lexer_take(lexer, APP_NAME));
    }
    block(compiler);
    emit(compiler, SCRIPT_INTEGER, 0);
    emit(compiler, SCRIPT_RETURN, 0);
    made.slot_count = compiler->slots.count;
    /* No instruction pushes more than one value, and a statement leaves none. */
    made.stack_bound = made.slot_count + program->code_length - made.entry;
    *KT_APPEND(program->functions, program->function_count) = made;
}

int script_compile(struct script_program *program, const char *source, struct kt_error *error)
{
    struct compiler compiler = {.program = program};
    app_lexer_start(&compiler.lexer, source, error);
    do
        function(&compiler);
    while (compiler.lexer.token.kind != APP_END);
    return compiler.lexer.failed ? -1 : 0;
}

void script_program_free(struct script_program *program)
{
    free(program->code);
    free(program->functions);
    *program = (struct script_program){0};
}
