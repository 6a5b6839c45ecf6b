/* What is known of some kernel functions of x86-64 and arm64, by their names. */
#include "harness/report/explanation.h"

#include <fnmatch.h>

static const struct {
    const char *mitigation, *patterns;
} mitigations[] = {
    {"seccomp filter", "__seccomp_filter __secure_computing seccomp_run_filters "
                       "populate_seccomp_data seccomp_cache_check_allow*"},
    {"seccomp, audit or tracing", "syscall_trace_enter"},
    {"return thunk", "*_return_thunk srso_*safe_ret *_untrain_ret __x86_return_skl"},
    {"thunk against indirect target selection", "__x86_indirect_its_thunk_*"},
    {"retpoline", "__x86_indirect_*thunk_*"},
    {"buffer clearing", "mds_clear_cpu_buffers x86_clear_cpu_buffers mds_verw_sel x86_verw_sel"},
    {"branch history clearing", "clear_bhb_loop spectre_bhb_*"},
    {"branch predictor barrier", "entry_ibpb write_ibpb cond_ibpb cond_mitigation"},
    {"switch of SSBD or STIBP", "*speculation_ctrl_update* update_spec_ctrl* "
                                "spectre_v4_enable_task_mitigation"},
    {"L1D flush", "l1d_flush_* vmx_l1d_flush"},
    {"page-table isolation", "pti_* __pti_* tramp_vectors tramp_exit*"},
};

static const char enable_interrupts[] =
    "_raw_*_unlock_irq* finish_task_switch __do_softirq handle_softirqs __local_bh_enable_ip "
    "do_syscall_64 syscall_enter_from_user_mode do_user_addr_fault exit_to_user_mode_loop "
    "exit_to_user_mode_prepare queue_work_on flush_tlb_mm_range el0_svc el0_svc_common el0_da";

static bool matches(const char *patterns, const char *name)
{
    KT_SCOPED(kt_strings_free) struct kt_strings list = {0};
    kt_strings_split(&list, patterns, " ");
    for (size_t i = 0; i < list.count; i++)
        if (fnmatch(list.items[i], name, 0) == 0)
            return true;
    return false;
}

const char *function_mitigation(const char *name)
{
    for (size_t i = 0; i < KT_LENGTH(mitigations); i++)
        if (matches(mitigations[i].patterns, name))
            return mitigations[i].mitigation;
    return NULL;
}

bool function_enables_interrupts(const char *name)
{
    return matches(enable_interrupts, name);
}
