#ifndef DB_DIRECTORY_H
#define DB_DIRECTORY_H

#include <ktoll/error.h>

/* Makes the creation and removal of a directory's files durable. */
int db_sync_directory(const char *path, struct kt_error *error);

#endif
