/* The limit of a store that logs each put: nothing but the write calls of ktoll-kv's fills. Records
 * have their size, and the log is replaced as often as a 4 MiB memtable fills.
 *
 * Takes the number of writes, and prints it with their seconds. */
#include <fcntl.h>
#include <ktoll/clock.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RECORD_BYTES = 150, RECORDS_IN_A_LOG = (4 << 20) / 140 };

int main(int argc, char **argv)
{
    static const char record[RECORD_BYTES] = "record";
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    int log = -1;
    uint64_t start_ns = kt_now_ns();
    for (long done = 0; done < count; done++) {
        /* A store removes its old logs in the background, so that is not timed. */
        if (done % RECORDS_IN_A_LOG == 0) {
            char name[32];
            snprintf(name, sizeof name, "%ld.log", done);
            if (done)
                close(log);
            log = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        }
        if (log < 0 || write(log, record, sizeof record) != sizeof record) {
            perror("kv-bare-log");
            return 1;
        }
    }
    printf("%ld %.6f\n", count, (double)(kt_now_ns() - start_ns) / 1e9);
    return 0;
}
