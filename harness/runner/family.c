/* Which family a workload program is. The makefile compiles this once for each, with KT_FAMILY. */
#include "catalogue.h"

#ifndef KT_FAMILY
#define KT_FAMILY "test" /* a suite that links the runner */
#endif

const char *runner_family(void)
{
    return KT_FAMILY;
}

/* An ELF note lets ktoll recognise a family without running it, and survives stripping and
 * --gc-sections: owner "ktoll", type 1, and the name. It is assembly so that no sanitizer pads it.
 */
__asm__(".pushsection .note.ktoll, \"a\", %note\n"
        "    .balign 4\n"
        "    .long 2f - 1f, 4f - 3f, 1\n"
        "1:  .asciz \"ktoll\"\n"
        "2:  .balign 4\n"
        "3:  .asciz \"" KT_FAMILY "\"\n"
        "4:  .balign 4\n"
        ".popsection");
