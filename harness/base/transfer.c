/* Whole reads and writes. Tests time these, so a change here is a change of their work. */
#include <ktoll/file.h>

#include <unistd.h>

#define AT_POSITION UINT64_MAX

int kt_pwrite_all(int descriptor, const void *data, size_t size_bytes, uint64_t offset)
{
    for (size_t done = 0; done < size_bytes;) {
        const char *rest = (const char *)data + done;
        ssize_t count = offset == AT_POSITION
                            ? write(descriptor, rest, size_bytes - done)
                            : pwrite(descriptor, rest, size_bytes - done, (off_t)(offset + done));
        if (count == 0)
            errno = EIO;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return -1;
    }
    return 0;
}

ssize_t kt_pread_all(int descriptor, void *data, size_t size_bytes, uint64_t offset)
{
    size_t done = 0;
    while (done < size_bytes) {
        char *rest = (char *)data + done;
        ssize_t count = offset == AT_POSITION
                            ? read(descriptor, rest, size_bytes - done)
                            : pread(descriptor, rest, size_bytes - done, (off_t)(offset + done));
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)done;
}

int kt_write_all(int descriptor, const void *data, size_t size_bytes)
{
    return kt_pwrite_all(descriptor, data, size_bytes, AT_POSITION);
}

ssize_t kt_read_all(int descriptor, void *data, size_t size_bytes)
{
    return kt_pread_all(descriptor, data, size_bytes, AT_POSITION);
}

void kt_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}
