/* Compiles the policy to classic BPF: a binary search on the call's number, then its rule. */
#include "seccomp.h"

#include "seccomp_policy.h"
#include <ktoll/memory.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum { RULES_IN_A_LEAF = 4 };

struct program {
    struct sock_filter *code;
    size_t length;
};

static void emit(struct program *program, uint16_t operation, size_t operand)
{
    *KT_APPEND(program->code, program->length) =
        (struct sock_filter){operation, 0, 0, (uint32_t)operand};
}

/* Skips that many instructions if the comparison holds, or if it does not. */
static void emit_branch(struct program *program, uint16_t comparison, uint32_t value,
                        size_t if_true, size_t if_false)
{
    *KT_APPEND(program->code, program->length) = (struct sock_filter){
        (uint16_t)(BPF_JMP | comparison | BPF_K), (uint8_t)if_true, (uint8_t)if_false, value};
}

static void emit_rule(struct program *program, const struct seccomp_rule *rule)
{
    const uint32_t allow = SECCOMP_RET_ALLOW, deny = SECCOMP_RET_ERRNO | EPERM;
    if (rule->test == SECCOMP_ALWAYS) {
        emit_branch(program, BPF_JEQ, rule->call, 0, 1);
        emit(program, BPF_RET | BPF_K, allow);
        return;
    }
    emit_branch(program, BPF_JEQ, rule->call, 0, rule->value_count + 4);
    emit(program, BPF_LD | BPF_W | BPF_ABS,
         offsetof(struct seccomp_data, args) + rule->argument * sizeof(uint64_t));
    emit(program, BPF_ALU | BPF_AND | BPF_K, rule->mask);
    for (size_t i = 0; i < rule->value_count; i++)
        emit_branch(program, BPF_JEQ, rule->values[i], rule->value_count - i, 0);
    emit(program, BPF_RET | BPF_K, rule->test == SECCOMP_ONE_OF ? deny : allow);
    emit(program, BPF_RET | BPF_K, rule->test == SECCOMP_ONE_OF ? allow : deny);
}

static void emit_search(struct program *program, const struct seccomp_rule *rules, size_t count)
{
    if (count <= RULES_IN_A_LEAF) {
        for (size_t i = 0; i < count; i++)
            emit_rule(program, &rules[i]);
        emit(program, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);
        return;
    }
    /* A conditional jump reaches only 255 instructions, so a plain one follows it. */
    size_t half = count / 2;
    emit_branch(program, BPF_JGE, rules[half].call, 0, 1);
    size_t jump = program->length;
    emit(program, BPF_JMP | BPF_JA, 0);
    emit_search(program, rules, half);
    program->code[jump].k = (uint32_t)(program->length - jump - 1);
    emit_search(program, rules + half, count - half);
}

static int by_call(const void *left, const void *right)
{
    return (int)((const struct seccomp_rule *)left)->call -
           (int)((const struct seccomp_rule *)right)->call;
}

int seccomp_install(struct kt_error *error)
{
    if (!seccomp_architecture)
        return kt_skip(error, "seccomp: ktoll has a filter only for x86-64 and arm64");
    struct seccomp_rule *rules = kt_allocate(seccomp_rule_count, sizeof *rules);
    memcpy(rules, seccomp_rules, seccomp_rule_count * sizeof *rules);
    qsort(rules, seccomp_rule_count, sizeof *rules, by_call);

    struct program program = {0};
    emit(&program, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch));
    emit_branch(&program, BPF_JEQ, seccomp_architecture, 1, 0);
    emit(&program, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);
    emit(&program, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    emit_search(&program, rules, seccomp_rule_count);

    struct sock_fprog filter = {(unsigned short)program.length, program.code};
    int result = 0;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) < 0 ||
        prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &filter, 0UL, 0UL) < 0)
        result = kt_skip(error,
                         "seccomp: the kernel refused the filter (%s); it needs "
                         "CONFIG_SECCOMP_FILTER, and user-mode emulators lack it",
                         strerror(errno));
    free(program.code);
    free(rules);
    return result;
}
