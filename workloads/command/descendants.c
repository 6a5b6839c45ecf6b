#include "descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct relation {
    pid_t process, parent;
};

static pid_t parent_of(DIR *processes, const char *name)
{
    char path[300], line[200];
    snprintf(path, sizeof path, "%s/stat", name);
    int file = openat(dirfd(processes), path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, line, sizeof line - 1);
    kt_close(&file);
    line[length > 0 ? length : 0] = '\0';
    /* "PID (NAME) STATE PARENT ..." */
    const char *name_end = strrchr(line, ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

/* A wrapper may have given us process ids of our own, and left /proc as it was. */
static bool proc_has_our_ids(void)
{
    char self[16] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

size_t descendants_list(pid_t **list)
{
    struct relation *all = NULL;
    size_t all_count = 0, count = 0;
    DIR *processes = proc_has_our_ids() ? opendir("/proc") : NULL;
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0)
            *KT_APPEND(all, all_count) = (struct relation){
                .process = process, .parent = parent_of(processes, entry->d_name)};
    }
    *list = NULL;
    for (size_t visited = 0; visited <= count && count < all_count; visited++) {
        pid_t parent = visited ? (*list)[visited - 1] : getpid();
        for (size_t i = 0; i < all_count; i++)
            if (all[i].parent == parent)
                *KT_APPEND(*list, count) = all[i].process;
    }
    if (processes)
        closedir(processes);
    free(all);
    return count;
}
