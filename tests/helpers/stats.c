/* A pool's counts as text, so that a failure shows them side by side. */
#include "tasks.h"

#include <stdio.h>
#include <string.h>

#ifdef TOOL_valgrind
#include <valgrind/memcheck.h>
#endif

#if STEP >= 2
static long long stats_field(tpool_stats stats, const char *name)
{
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {
        {"threads", stats.threads},
        {"active", stats.active},
        {"queued", stats.queued},
        {"completed", stats.completed},
#if STEP >= 3
        {"rejected", stats.rejected},
#endif
#if STEP >= 4
        {"peak_threads", stats.peak_threads},
#endif
#if STEP >= 6
        {"dropped", stats.dropped},
#endif
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (strcmp(fields[i].name, name) == 0)
            return (long long)fields[i].value;
    fail("EXPECT_STATS: this step's tpool_stats has no count named \"%s\".", name);
}

const char *stats_text(tpool_stats stats, const char *fields)
{
    static _Thread_local char list[256];
    char name[32];
    int used = 0;
    list[0] = '\0';
    for (; sscanf(fields, "%31s %*[0-9]%n", name, &used) == 1 && used > 0; used = 0) {
        size_t length = strlen(list);
        long long value = stats_field(stats, name);
#ifdef TOOL_valgrind
        if (VALGRIND_CHECK_VALUE_IS_DEFINED(value) != 0)
            fail("tpool_get_stats gave an unset value for %s.", name);
#endif
        snprintf(list + length, sizeof list - length, "%s%s %lld", length > 0 ? ", " : "", name,
                 value);
        fields += used + (fields[used] == ',');
    }
    return list;
}
#endif
