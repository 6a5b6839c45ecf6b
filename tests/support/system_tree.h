/* Machines to test against. Each file of systems/ holds parts of one's /proc, /sys and /etc, as
 * `head -v` would print them. They are model-written, in the words of Linux 6.1 and 6.12. */
#ifndef TESTS_SUPPORT_SYSTEM_TREE_H
#define TESTS_SUPPORT_SYSTEM_TREE_H

/* Unpacks systems/NAME.txt over the tree at $T/root, which it returns. */
const char *test_system(const char *name);
/* Replaces one file of that tree, given without the leading slash. */
void test_system_set(const char *path, const char *contents);
/* Gives it a new boot id, and the flags after its usual ones. */
void test_system_reboot(const char *flags);

#endif
