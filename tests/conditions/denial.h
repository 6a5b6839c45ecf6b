/* Seccomp filters that make a kernel look as if it lacked something. Each ends the process if it
 * cannot be installed. */
#ifndef TESTS_CONDITIONS_DENIAL_H
#define TESTS_CONDITIONS_DENIAL_H

void deny_ipv6(void);
/* No io_uring and no new namespace, with the errors of Docker's default profile. */
void deny_as_a_container(void);

#endif
