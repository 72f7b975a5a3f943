#define _GNU_SOURCE /* for sched_getaffinity */

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tpool.h"
#include "traits.h"

#define PATH_SIZE 4096

/* The first line of the file that starts with `start`, without its newline. */
static bool read_line(const char *path, const char *start, char line[PATH_SIZE])
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    bool found = false;
    while (!found && fgets(line, PATH_SIZE, file) != NULL)
        found = strncmp(line, start, strlen(start)) == 0;
    fclose(file);
    if (found)
        line[strcspn(line, "\n")] = '\0';
    return found;
}

/* "150000 100000" allows 1.5 processors, which needs two threads. "max 100000" is no limit. */
static size_t quota_of(const char *root, const char *group)
{
    char text[2 * PATH_SIZE];
    snprintf(text, sizeof text, "%s%s/cpu.max", root, group);
    if (!read_line(text, "", text))
        return SIZE_MAX;
    char *rest;
    unsigned long long quota = strtoull(text, &rest, 10);
    unsigned long long period = strtoull(rest, NULL, 10);
    return quota > 0 && period > 0 ? (size_t)((quota - 1) / period + 1) : SIZE_MAX;
}

/* How many processors a cgroup (version 2) may keep busy, or SIZE_MAX if it has no limit. The file
 * `membership` names the group, and `root` is the folder of all groups. The tests call this too. */
size_t tp_cgroup_quota(const char *membership, const char *root);

size_t tp_cgroup_quota(const char *membership, const char *root)
{
    char line[PATH_SIZE];
    if (!read_line(membership, "0::", line))
        return SIZE_MAX;
    char *group = line + strlen("0::");
    size_t least = SIZE_MAX;
    for (char *end = strchr(group, '\0'); end != NULL; end = strrchr(group, '/')) {
        *end = '\0'; /* the groups around it limit it too */
        size_t quota = quota_of(root, group);
        least = quota < least ? quota : least;
    }
    return least;
}

/* Reading the files takes a hundred times as long as the rest, so it is done once. */
static size_t own_quota(void)
{
    static atomic_size_t known;
    if (atomic_load(&known) == 0) {
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        atomic_store(&known, tp_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
        pthread_setcancelstate(cancel_state, &cancel_state);
    }
    return atomic_load(&known);
}

static size_t allowed_processors(void)
{
#ifdef __linux__
    /* The process's id names its first thread, whose processors are those that taskset gave. */
    cpu_set_t allowed[MOST_PROCESSORS / CPU_SETSIZE];
    if (sched_getaffinity(getpid(), sizeof allowed, allowed) == 0)
        return (size_t)CPU_COUNT_S(sizeof allowed, allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN); /* no test can reach this on Linux */
    return online > 1 ? (size_t)online : 1;      /* no test can reach this on Linux */
}

size_t tpool_processors(void)
{
    size_t allowed = allowed_processors();
    size_t quota = own_quota();
    return quota < allowed ? quota : allowed;
}
