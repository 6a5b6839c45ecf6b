/* What to boot next, step by step. ktoll itself never touches a boot loader. */
#include "boots_print.h"

#include "harness/base/terminal.h"
#include <stdlib.h>

/* Never wrapped, so that it can be copied. */
static void print_literal(FILE *stream, const char *lead, const char *text)
{
    KT_SCOPED_MEMORY char *shown = kt_printable(text);
    fprintf(stream, "%s%s\n", lead, shown);
}

static void print_command(FILE *stream, const char *lead, const char *command,
                          const char *directory, const char *rest)
{
    KT_SCOPED(kt_text_free) struct kt_text line = {0};
    kt_text_printf(&line, "ktoll %s %s", command, *directory == '-' ? "./" : "");
    kt_text_add_shell_word(&line, directory);
    kt_text_add(&line, rest);
    print_literal(stream, lead, line.data);
}

static void print_loader_steps(FILE *stream, const struct plan_side *side)
{
    const char *kernel = side->kernel_release ? side->kernel_release : side->kernel;
    KT_SCOPED_MEMORY char *entry =
        kernel ? kt_format("the entry for %s", kernel) : kt_copy("the usual entry");
    const char *submenu = kernel ? " (look under Advanced options)" : "";
    if (side->flags.count) {
        kt_print_wrapped(stream, "  GRUB:          ",
                         "reboot, holding Shift or tapping Esc for the menu. On %s%s press e, add "
                         "the flags at the end of the line that starts with linux, and press "
                         "Ctrl-X.",
                         entry, submenu);
        kt_print_wrapped(stream, "  systemd-boot:  ",
                         "reboot, holding Space for the menu. On %s press e, add the flags at the "
                         "end of the line, and press Enter.",
                         entry);
        kt_print_wrapped(stream, "  ", "Either edit lasts for one boot.");
    } else {
        kt_print_wrapped(stream, "  GRUB:          ", "reboot into %s%s, unedited.%s", entry,
                         submenu, kernel ? " Shift or Esc brings up the menu." : "");
        kt_print_wrapped(stream, "  systemd-boot:  ", "reboot into %s, unedited.%s", entry,
                         kernel ? " Space brings up the menu." : "");
    }
}

void boots_print_next_step(FILE *stream, const struct ledger *ledger, const char *directory)
{
    const struct plan *plan = &ledger->plan;
    size_t due = ledger_open_position(ledger, NULL);
    fputc('\n', stream);
    if (due == LEDGER_NONE) {
        fprintf(stream, "The plan is complete.%s\n",
                plan->guest ? "" : " If this boot has a side's flags, reboot without them.");
        print_command(stream, "See the result:  ", "compare", directory, "");
        print_command(stream, "Or as a page:    ", "report", directory, " --output report.html");
        return;
    }
    if (plan->guest) {
        print_command(stream, "Go on with:  ", "boots vm", directory, " --kernel IMAGE");
        return;
    }
    const struct plan_side *side = plan_side_at(plan, due);
    KT_SCOPED_MEMORY char *flags = kt_strings_join(&side->flags, " ");
    kt_print_wrapped(stream, "", "Next, boot '%s' (%zu of %zu).", side->label, due + 1,
                     plan->position_count);
    print_literal(stream, "  Kernel:        ", side->kernel ? side->kernel : "the usual one");
    print_literal(stream, "  Flags to add:  ", *flags ? flags : "none");
    print_loader_steps(stream, side);
    /* After a reboot the shell starts somewhere else. */
    print_command(stream, "Then run:  ", "boots next", plan->directory, "");
}

void boots_print_first_step(FILE *stream, const struct ledger *ledger, const char *directory)
{
    if (ledger->counted_count) {
        boots_print_next_step(stream, ledger, directory);
        return;
    }
    fputc('\n', stream);
    print_command(stream, "Start with this boot:  ", "boots next", directory, "");
    print_command(stream, "Or run it in guests:   ", "boots vm", directory, " --kernel IMAGE");
}
