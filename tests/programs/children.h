#pragma once

#include "tiny.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

// As a shell gives it.
INLINE int status_of(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
