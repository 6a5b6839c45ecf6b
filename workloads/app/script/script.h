/* A small, dynamically typed language: a compiler to bytecode, and the machine that runs it.
 *
 *     func square(x) { return x * x; }
 *     func main() {
 *         var a = array(3);
 *         for (i = 0, 3) { a[i] = square(i); }      # i is 0, 1 and 2
 *         while (a[2] > 1) { if (a[2] % 2 == 0) { a[2] = a[2] / 2; } else { return 0; } }
 *         return floor(a[2] * 1.5);
 *     }
 *
 * Values are integers, reals, arrays and functions. A name is declared before its use. */
#ifndef APP_SCRIPT_H
#define APP_SCRIPT_H

#include <ktoll/error.h>
#include <stddef.h>
#include <stdint.h>

enum script_opcode {
    SCRIPT_INTEGER,
    SCRIPT_REAL,
    SCRIPT_FUNCTION,
    SCRIPT_LOAD,
    SCRIPT_STORE,
    SCRIPT_INCREMENT,
    SCRIPT_DROP,
    SCRIPT_ADD,
    SCRIPT_SUBTRACT,
    SCRIPT_MULTIPLY,
    SCRIPT_DIVIDE,
    SCRIPT_REMAINDER,
    SCRIPT_LESS,
    SCRIPT_GREATER,
    SCRIPT_EQUAL,
    SCRIPT_NOT,
    SCRIPT_FLOOR,
    SCRIPT_ARRAY,
    SCRIPT_GET,
    SCRIPT_SET,
    SCRIPT_JUMP,
    SCRIPT_JUMP_UNLESS,
    SCRIPT_CALL,
    SCRIPT_RETURN,
};

struct script_instruction {
    enum script_opcode opcode;
    union {
        int64_t operand; /* a value, a slot, a count, or the distance of a jump */
        double real;
    };
};

struct script_function {
    size_t entry, parameter_count, slot_count;
    size_t stack_bound; /* slots and temporaries */
};

/* Start from {0}. The last function is the one that runs. */
struct script_program {
    struct script_instruction *code;
    size_t code_length;
    struct script_function *functions;
    size_t function_count;
};

/* Free the program whether or not this fails. */
int script_compile(struct script_program *program, const char *source, struct kt_error *error);
void script_program_free(struct script_program *program);

/* The stacks and the arrays of a run. Release with free. */
struct script_machine;
struct script_machine *script_machine_create(void);
/* The program must return an integer. */
int script_run(struct script_machine *machine, const struct script_program *program,
               int64_t *result, struct kt_error *error);

#endif
