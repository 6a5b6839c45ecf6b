/* A stack machine. Every instruction is an indirect call, and every value passes through memory, as
 * in a browser's first tier: those are what the indirect-branch and store-bypass protections slow.
 */
#include "script.h"

#include <ktoll/memory.h>
#include <math.h>
#include <stdbool.h>

enum { STACK_VALUES = 4096, MAX_CALL_DEPTH = 512, HEAP_VALUES = 8192 };

enum type { INTEGER, REAL, ARRAY, FUNCTION };

struct value {
    enum type type;
    uint32_t length; /* of an array */
    union {
        int64_t integer;
        double real;
        struct value *elements;
        const struct script_function *function;
    };
};

typedef const struct script_instruction instruction;

struct frame {
    instruction *resume;
    struct value *slots;
};

struct script_machine {
    const struct script_program *program;
    struct value *top, *slots; /* top is the last value pushed */
    const char *fault;
    size_t depth, heap_used;
    struct frame frames[MAX_CALL_DEPTH];
    struct value stack[STACK_VALUES], heap[HEAP_VALUES];
};

/* Returns the next instruction, or NULL to stop. */
typedef instruction *handler(struct script_machine *machine, instruction *at);

static instruction *fault(struct script_machine *machine, const char *reason)
{
    machine->fault = reason;
    return NULL;
}

static struct value integer(int64_t number)
{
    return (struct value){.type = INTEGER, .integer = number};
}

static struct value real(double number)
{
    return (struct value){.type = REAL, .real = number};
}

static instruction *push_integer(struct script_machine *machine, instruction *at)
{
    *++machine->top = integer(at->operand);
    return at + 1;
}

static instruction *push_real(struct script_machine *machine, instruction *at)
{
    *++machine->top = real(at->real);
    return at + 1;
}

static instruction *push_function(struct script_machine *machine, instruction *at)
{
    *++machine->top =
        (struct value){.type = FUNCTION, .function = &machine->program->functions[at->operand]};
    return at + 1;
}

/* Field by field, as values are written: one wide load of several narrow stores would stall, and
 * that stall would hide the cost of a protection. */
static void copy(struct value *to, const volatile struct value *from)
{
    to->type = from->type;
    to->length = from->length;
    to->integer = from->integer;
}

static instruction *load(struct script_machine *machine, instruction *at)
{
    copy(++machine->top, &machine->slots[at->operand]);
    return at + 1;
}

static instruction *store(struct script_machine *machine, instruction *at)
{
    copy(&machine->slots[at->operand], machine->top--);
    return at + 1;
}

static instruction *increment(struct script_machine *machine, instruction *at)
{
    struct value *counter = &machine->slots[at->operand];
    if (counter->type != INTEGER || counter->integer == INT64_MAX)
        return fault(machine, "a loop's counter is not a small integer");
    counter->integer++;
    return at + 1;
}

static instruction *drop(struct script_machine *machine, instruction *at)
{
    machine->top--;
    return at + 1;
}

static double real_of(const struct value *value)
{
    return value->type == INTEGER ? (double)value->integer : value->real;
}

/* Integers wrap. With a real on either side, both are reals. */
#define BINARY(name, of_integers, of_reals)                                                        \
    static instruction *name(struct script_machine *machine, instruction *at)                      \
    {                                                                                              \
        struct value *right = machine->top, *left = --machine->top;                                \
        if (left->type == INTEGER && right->type == INTEGER) {                                     \
            int64_t a = left->integer, b = right->integer;                                         \
            left->integer = (of_integers);                                                         \
        } else if (left->type <= REAL && right->type <= REAL) {                                    \
            double a = real_of(left), b = real_of(right);                                          \
            *left = (of_reals);                                                                    \
        } else {                                                                                   \
            return fault(machine, "an operand is not a number");                                   \
        }                                                                                          \
        return at + 1;                                                                             \
    }

BINARY(add, (int64_t)((uint64_t)a + (uint64_t)b), real(a + b))
BINARY(subtract, (int64_t)((uint64_t)a - (uint64_t)b), real(a - b))
BINARY(multiply, (int64_t)((uint64_t)(a) * (uint64_t)b), real((a)*b))
BINARY(quotient, a / b, real(a / b))
BINARY(modulus, a % b, real(fmod(a, b)))
BINARY(less, a < b, integer(a < b))
BINARY(greater, a > b, integer(a > b))
BINARY(equal, a == b, integer(a == b))

static instruction *divide(struct script_machine *machine, instruction *at)
{
    if (machine->top->type == INTEGER && machine->top->integer <= 0)
        return fault(machine, "an integer divisor is not positive");
    return at->opcode == SCRIPT_DIVIDE ? quotient(machine, at) : modulus(machine, at);
}

/* Only ever follows a comparison. */
static instruction *negate(struct script_machine *machine, instruction *at)
{
    machine->top->integer = !machine->top->integer;
    return at + 1;
}

static instruction *round_down(struct script_machine *machine, instruction *at)
{
    if (machine->top->type > REAL || !(fabs(real_of(machine->top)) < 0x1p53))
        return fault(machine, "floor needs a number below 2^53");
    *machine->top = integer((int64_t)floor(real_of(machine->top)));
    return at + 1;
}

static instruction *make_array(struct script_machine *machine, instruction *at)
{
    uint64_t length = (uint64_t)machine->top->integer;
    if (machine->top->type != INTEGER || length > HEAP_VALUES - machine->heap_used)
        return fault(machine, "there is no room for that array");
    struct value *elements = machine->heap + machine->heap_used;
    machine->heap_used += length;
    for (uint64_t index = 0; index < length; index++)
        elements[index] = integer(0);
    *machine->top = (struct value){.type = ARRAY, .length = (uint32_t)length, .elements = elements};
    return at + 1;
}

/* The index follows the array on the stack. */
static struct value *element_of(const struct value *array)
{
    bool valid = array[0].type == ARRAY && array[1].type == INTEGER &&
                 (uint64_t)array[1].integer < array->length;
    return valid ? &array->elements[array[1].integer] : NULL;
}

static instruction *get(struct script_machine *machine, instruction *at)
{
    const struct value *element = element_of(--machine->top);
    if (!element)
        return fault(machine, "there is no such element");
    copy(machine->top, element);
    return at + 1;
}

static instruction *set(struct script_machine *machine, instruction *at)
{
    struct value *element = element_of(machine->top - 2);
    if (!element)
        return fault(machine, "there is no such element");
    copy(element, machine->top);
    machine->top -= 3;
    return at + 1;
}

static instruction *jump(struct script_machine *machine, instruction *at)
{
    (void)machine;
    return at + at->operand;
}

static instruction *jump_unless(struct script_machine *machine, instruction *at)
{
    const struct value *condition = machine->top--;
    if (condition->type != INTEGER)
        return fault(machine, "a condition is not an integer");
    return condition->integer ? at + 1 : at + at->operand;
}

/* The function and its arguments are on the stack; the arguments become its first slots. */
static instruction *enter(struct script_machine *machine, size_t count, instruction *resume)
{
    struct value *callee = machine->top - count;
    if (callee->type != FUNCTION || callee->function->parameter_count != count)
        return fault(machine, "that is not a function of so many arguments");
    const struct script_function *function = callee->function;
    if (machine->depth == MAX_CALL_DEPTH ||
        function->stack_bound >= (size_t)(machine->stack + STACK_VALUES - callee))
        return fault(machine, "the calls nest too deep");
    machine->frames[machine->depth++] = (struct frame){resume, machine->slots};
    machine->slots = callee + 1;
    for (; count < function->slot_count; count++)
        *++machine->top = integer(0);
    return machine->program->code + function->entry;
}

static instruction *call(struct script_machine *machine, instruction *at)
{
    return enter(machine, (size_t)at->operand, at + 1);
}

static instruction *leave(struct script_machine *machine, instruction *at)
{
    (void)at;
    const struct frame *frame = &machine->frames[--machine->depth];
    copy(machine->slots - 1, machine->top);
    machine->top = machine->slots - 1;
    machine->slots = frame->slots;
    return frame->resume;
}

static handler *const handlers[] = {
    [SCRIPT_INTEGER] = push_integer,
    [SCRIPT_REAL] = push_real,
    [SCRIPT_FUNCTION] = push_function,
    [SCRIPT_LOAD] = load,
    [SCRIPT_STORE] = store,
    [SCRIPT_INCREMENT] = increment,
    [SCRIPT_DROP] = drop,
    [SCRIPT_ADD] = add,
    [SCRIPT_SUBTRACT] = subtract,
    [SCRIPT_MULTIPLY] = multiply,
    [SCRIPT_DIVIDE] = divide,
    [SCRIPT_REMAINDER] = divide,
    [SCRIPT_LESS] = less,
    [SCRIPT_GREATER] = greater,
    [SCRIPT_EQUAL] = equal,
    [SCRIPT_NOT] = negate,
    [SCRIPT_FLOOR] = round_down,
    [SCRIPT_ARRAY] = make_array,
    [SCRIPT_GET] = get,
    [SCRIPT_SET] = set,
    [SCRIPT_JUMP] = jump,
    [SCRIPT_JUMP_UNLESS] = jump_unless,
    [SCRIPT_CALL] = call,
    [SCRIPT_RETURN] = leave,
};

struct script_machine *script_machine_create(void)
{
    return kt_allocate(1, sizeof(struct script_machine));
}

int script_run(struct script_machine *machine, const struct script_program *program,
               int64_t *result, struct kt_error *error)
{
    machine->program = program;
    machine->fault = NULL;
    machine->depth = machine->heap_used = 0;
    machine->top = machine->stack;
    *machine->top = (struct value){.type = FUNCTION,
                                   .function = &program->functions[program->function_count - 1]};
    for (instruction *at = enter(machine, 0, NULL); at;)
        at = handlers[at->opcode](machine, at);
    if (machine->fault)
        return kt_fail(error, "%s", machine->fault);
    if (machine->top->type != INTEGER)
        return kt_fail(error, "the result is not an integer");
    *result = machine->top->integer;
    return 0;
}
