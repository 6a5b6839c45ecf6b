/* Every run holds a shared lock on one byte of /dev/null, which every user can open. */
#include "presence.h"

#include <fcntl.h>
#include <unistd.h>

#define AGREED_BYTE 0x6b746f6c

static int descriptor = -1;
static bool company_seen;

void presence_announce(void)
{
    struct flock lock = {F_RDLCK, SEEK_SET, .l_start = AGREED_BYTE, .l_len = 1};
    if (descriptor < 0)
        descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        fcntl(descriptor, F_OFD_SETLK, &lock);
}

bool presence_check(void)
{
    struct flock lock = {F_WRLCK, SEEK_SET, .l_start = AGREED_BYTE, .l_len = 1};
    if (!company_seen && descriptor >= 0 && fcntl(descriptor, F_OFD_GETLK, &lock) == 0)
        company_seen = lock.l_type != F_UNLCK;
    return company_seen;
}
