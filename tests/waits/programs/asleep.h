#pragma once

#include "clock.h"
#include "threads.h"

#include <dirent.h>
#include <unistd.h>

// Returns once that many of this process's threads are blocked on the futex at `address`.
static void await_sleepers(const void *address, int wanted)
{
    for (int found = 0; found < wanted; usleep(1000)) {
        found = 0;
        DIR *threads = opendir("/proc/self/task");
        for (struct dirent *thread; (thread = readdir(threads));) {
            char path[300];
            snprintf(path, sizeof path, "/proc/self/task/%s/syscall", thread->d_name);
            FILE *file = thread->d_name[0] == '.' ? NULL : fopen(path, "r");
            void *argument;
            if (!file)
                continue;
            found += fscanf(file, "202 %p", &argument) == 1 && argument == address;
            fclose(file);
        }
        closedir(threads);
    }
}
