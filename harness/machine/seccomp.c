/* As a browser's sandbox does, the filter inspects the arguments of the risky calls. It denies only
 * what no ordinary program asks for: a program that fell back on other work, such as an interpreter
 * in place of its JIT, would pass that off as the filter's cost.
 *
 * It is compiled to classic BPF: a binary search on the call's number, then its rule. */
#include "seccomp.h"

#include <ktoll/memory.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0
#endif

enum { RULES_IN_A_LEAF = 4, POISON_PAGE = 100, OFFLINE_PAGE, NO_SUCH_COMMAND = 1 << 30 };

/* A call fails with EPERM if the masked low half of that argument is one of the values. */
struct rule {
    uint32_t call, argument, mask;
    const uint32_t *values;
    size_t value_count;
};

#define INSPECT(name, index, bits, ...)                                                            \
    {                                                                                              \
        .call = SYS_##name, .argument = (index), .mask = (uint32_t)(bits),                         \
        .values = (const uint32_t[]){__VA_ARGS__},                                                 \
        .value_count = KT_LENGTH(((const uint32_t[]){__VA_ARGS__}))                                \
    }
#define DENY(name) INSPECT(name, 0, 0, 0)

static const struct rule policy[] = {
    INSPECT(futex, 1, FUTEX_CMD_MASK, FUTEX_FD),
    INSPECT(mmap, 2, PROT_GROWSUP, PROT_GROWSUP),
    INSPECT(mprotect, 2, PROT_GROWSUP, PROT_GROWSUP),
    INSPECT(madvise, 2, ~0U, POISON_PAGE, OFFLINE_PAGE),
    INSPECT(clone, 0, CLONE_PTRACE | CLONE_UNTRACED, CLONE_PTRACE | CLONE_UNTRACED),
    INSPECT(socket, 0, ~0U, AF_IPX, AF_APPLETALK, AF_DECnet, AF_ECONET, AF_IRDA),
    INSPECT(socketpair, 0, ~0U, AF_IPX, AF_APPLETALK),
    INSPECT(ioctl, 1, ~0U, TIOCSTI, TIOCLINUX),
    INSPECT(fcntl, 1, ~0U, NO_SUCH_COMMAND),
    INSPECT(prctl, 0, ~0U, PR_SET_TIMING, PR_MPX_ENABLE_MANAGEMENT),
    DENY(acct),
    DENY(kexec_load),
    DENY(lookup_dcookie),
    DENY(nfsservctl),
};

struct program {
    struct sock_filter *code;
    size_t length;
};

static void emit(struct program *program, uint16_t operation, size_t operand)
{
    *KT_APPEND(program->code, program->length) =
        (struct sock_filter){.code = operation, .k = (uint32_t)operand};
}

/* Skips that many instructions if the comparison holds, or if it does not. */
static void emit_branch(struct program *program, uint16_t comparison, uint32_t value,
                        size_t if_true, size_t if_false)
{
    *KT_APPEND(program->code, program->length) =
        (struct sock_filter){.code = (uint16_t)(BPF_JMP | comparison | BPF_K),
                             .jt = (uint8_t)if_true,
                             .jf = (uint8_t)if_false,
                             .k = value};
}

static void emit_rule(struct program *program, const struct rule *rule)
{
    emit_branch(program, BPF_JEQ, rule->call, 0, rule->value_count + 4);
    emit(program, BPF_LD | BPF_W | BPF_ABS,
         offsetof(struct seccomp_data, args) + rule->argument * sizeof(uint64_t));
    emit(program, BPF_ALU | BPF_AND | BPF_K, rule->mask);
    for (size_t i = 0; i < rule->value_count; i++)
        emit_branch(program, BPF_JEQ, rule->values[i], rule->value_count - i, 0);
    emit(program, BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    emit(program, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM);
}

static void emit_search(struct program *program, const struct rule *rules, size_t count)
{
    if (count <= RULES_IN_A_LEAF) {
        for (size_t i = 0; i < count; i++)
            emit_rule(program, &rules[i]);
        emit(program, BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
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
    return (int)((const struct rule *)left)->call - (int)((const struct rule *)right)->call;
}

int seccomp_install(struct kt_error *error)
{
    if (!ARCHITECTURE)
        return kt_skip(error, "seccomp: ktoll has a filter only for x86-64 and arm64");
    struct rule rules[KT_LENGTH(policy)];
    memcpy(rules, policy, sizeof policy);
    qsort(rules, KT_LENGTH(rules), sizeof *rules, by_call);

    struct program program = {0};
    emit(&program, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch));
    emit_branch(&program, BPF_JEQ, ARCHITECTURE, 1, 0);
    emit(&program, BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    emit(&program, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    emit_search(&program, rules, KT_LENGTH(rules));

    KT_SCOPED_MEMORY struct sock_filter *code = program.code;
    struct sock_fprog filter = {.len = (unsigned short)program.length, .filter = code};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) < 0 ||
        prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &filter, 0UL, 0UL) < 0)
        return kt_skip(error,
                       "seccomp: the kernel refused the filter (%s); it needs "
                       "CONFIG_SECCOMP_FILTER, and user-mode emulators lack it",
                       strerror(errno));
    return 0;
}
