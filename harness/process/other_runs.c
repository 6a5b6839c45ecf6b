/* Every run holds a shared lock on one byte of /dev/null, which every user can open. */
#include "other_runs.h"

#include <fcntl.h>
#include <unistd.h>

#define AGREED_BYTE 0x6b746f6c

static int descriptor = -1;
static bool seen;

void other_runs_announce(void)
{
    struct flock lock = {
        .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = AGREED_BYTE, .l_len = 1};
    if (descriptor < 0)
        descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        fcntl(descriptor, F_OFD_SETLK, &lock);
}

bool other_runs_seen(void)
{
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = AGREED_BYTE, .l_len = 1};
    if (!seen && descriptor >= 0 && fcntl(descriptor, F_OFD_GETLK, &lock) == 0)
        seen = lock.l_type != F_UNLCK;
    return seen;
}
