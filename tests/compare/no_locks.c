/* Loaded before the C library, this makes file locks fail with ERROR, as on a network share that has none. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>

enum { GET_LOCK = 5, WAIT_FOR_LOCK = 7 };

int fcntl64(int file, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (GET_LOCK <= command && command <= WAIT_FOR_LOCK) {
        errno = ERROR;
        return -1;
    }
    int (*real)(int, int, ...) = dlsym(RTLD_NEXT, "fcntl64");
    return real(file, command, argument);
}

int fcntl(int file, int command, ...) __attribute__((alias("fcntl64")));
