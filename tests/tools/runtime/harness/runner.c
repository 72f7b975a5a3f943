#define _DEFAULT_SOURCE

#include "runner.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_JOBS 16
#define MAX_UNPRINTED 32        /* each holds a file open */
#define OUTPUT_LIMIT (64 << 20) /* bytes; a test that writes more is ended */
#define OUTPUT_SHOWN (32 << 10) /* bytes, from the end of what the code printed */
#define FAILURES_SHOWN 3        /* in full; the rest get a line each */
#define EXIT_BASE 80            /* a job exits with this plus its verdict */

test tests[MAX_TESTS];
int test_count;
void (*add_to_record)(FILE *file);

static struct job {
    pid_t pid;   /* 0 once it has ended */
    int output;  /* a file: what the code printed, and then the report */
    int members; /* a file: what add_to_record wrote */
    test_outcome *outcome;
    verdict result;
    bool has_passed, recorded;
} jobs[MAX_TESTS];

static bool comes_before(const test *a, const test *b)
{
    if (a->is_about_threads != b->is_about_threads)
        return a->is_about_threads;
    int order = strcmp(a->file, b->file);
    return order < 0 || (order == 0 && a->line < b->line);
}

bool only_threads(void)
{
    const char *rules = getenv("RULES");
    return rules != NULL && strcmp(rules, "threads") == 0;
}

void add_test(test new_test)
{
    if (only_threads() && !new_test.is_about_threads)
        return;
    const char *wanted = getenv("TEST");
    if (wanted != NULL && wanted[0] != '\0' && strcmp(wanted, new_test.name) != 0 &&
        strcmp(wanted, new_test.rule) != 0)
        return;
    if (test_count == MAX_TESTS) {
        fprintf(stderr, "more than %d tests\n", MAX_TESTS);
        exit(2);
    }
    int place = test_count++;
    for (; place > 0 && comes_before(&new_test, &tests[place - 1]); place--)
        tests[place] = tests[place - 1];
    tests[place] = new_test;
}

static _Noreturn void give_up(void)
{
    perror("cannot run a test");
    exit(2);
}

/* Not a FILE, which Memcheck would report as a leak in every test. */
static int temporary_file(void)
{
    FILE *file = tmpfile();
    int copy = file != NULL ? dup(fileno(file)) : -1;
    if (copy < 0 || fclose(file) != 0)
        give_up();
    return copy;
}

static _Noreturn void do_job(const struct job *job, verdict (*try_test)(const test *))
{
    outcome = job->outcome;
    unsetenv("RECORD"); /* only the runner writes verdicts */
    dup2(job->output, STDOUT_FILENO);
    dup2(job->output, STDERR_FILENO);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){OUTPUT_LIMIT, OUTPUT_LIMIT});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    verdict result = try_test(&tests[job - jobs]);
    if (result != PASSED && result != UNCHECKED && add_to_record != NULL)
        add_to_record(fdopen(job->members, "w"));
    exit(EXIT_BASE + (int)result);
}

static void start_job(struct job *job, verdict (*try_test)(const test *))
{
    job->output = temporary_file();
    job->members = add_to_record != NULL ? temporary_file() : -1;
    if (job->outcome == NULL)
        job->outcome = shared_memory(sizeof *job->outcome);
    job->pid = fork();
    if (job->pid < 0)
        give_up();
    if (job->pid == 0)
        do_job(job, try_test);
}

/* The job itself has died, and not the process in which it runs the test. */
static verdict broke_off(struct job *job, int status)
{
    close(job->members); /* it may be half written */
    job->members = -1;
    const char *name = tests[job - jobs].name;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ) {
        *job->outcome = (test_outcome){.kind = FAIL_CRASH, .printed = -1};
        strcpy(job->outcome->message, "The code printed more than 64 MiB."); /* NOLINT: it fits */
        dprintf(job->output, "\nFAIL %s\n%s\n", name, job->outcome->message);
        return FAILED;
    }
    *job->outcome = (test_outcome){.kind = NOT_CHECKED, .printed = -1};
    snprintf(job->outcome->message, sizeof job->outcome->message,
             "The course's own tool has broken down (%s). This is no verdict on your code.",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
    dprintf(job->output, "CANNOT CHECK %s\n%s\n", name, job->outcome->message);
    return UNCHECKED;
}

static void wait_for_a_job(void)
{
    int status = 0;
    pid_t pid = wait(&status);
    for (struct job *job = jobs; job < jobs + test_count; job++) {
        if (job->pid != pid)
            continue;
        int code = WIFEXITED(status) ? WEXITSTATUS(status) - EXIT_BASE : -1;
        job->result = code >= PASSED && code <= UNCHECKED ? (verdict)code : broke_off(job, status);
        job->pid = 0;
    }
}

typedef struct {
    char *bytes;
    size_t length;
} excerpt;

static excerpt read_from(int file, off_t start)
{
    off_t end = lseek(file, 0, SEEK_END);
    size_t wanted = end > start ? (size_t)(end - start) : 0;
    char *bytes = malloc(wanted + 1);
    if (bytes == NULL)
        give_up();
    ssize_t length = pread(file, bytes, wanted, start);
    return (excerpt){bytes, length > 0 ? (size_t)length : 0};
}

static void record_job(struct job *job, excerpt report, size_t printed)
{
    static const char *const names[] = {"passed", "failed", "failed", "unchecked"};
    FILE *file = begin_line(names[job->result], &tests[job - jobs]);
    fputs(",\"output\":", file);
    write_string(file, report.bytes, printed < report.length ? printed : report.length);
    fputs(",\"report\":", file);
    write_string(file, report.bytes, report.length);
    if (job->result == FAILED || job->result == TIMED_OUT)
        write_failure(file, job->outcome);
    excerpt members = read_from(job->members, 0);
    fwrite(members.bytes, 1, members.length, file);
    free(members.bytes);
    end_line(file);
    job->recorded = true;
}

/* A failed check may be the effect of a race or a bad access that only a later test shows. So a
 * detector goes on, and check.sh shows the first such check only if no detector finds anything. */
static bool is_held_back(const struct job *job)
{
    return job->result == FAILED && !job->outcome->detected && getenv("HELD_BACK") != NULL;
}

static void hold_back(const struct job *job, excerpt report)
{
    const char *path = getenv("HELD_BACK");
    if (path == NULL || job->result != FAILED)
        return;
    /* A finding empties the file. A failed check writes it only if it is not there. */
    FILE *file = fopen(path, job->outcome->detected ? "w" : "wx");
    if (file == NULL)
        return;
    if (!job->outcome->detected)
        fwrite(report.bytes, 1, report.length, file);
    fclose(file);
}

/* One fault often fails many tests, and is worth reading once. */
static bool repeats_a_failure(const struct job *job)
{
    if (is_held_back(job))
        return true;
    for (const struct job *earlier = jobs; earlier < job; earlier++)
        if (earlier->result != PASSED && job->result != PASSED && !job->outcome->detected &&
            strcmp(earlier->outcome->message, job->outcome->message) == 0)
            return true;
    return false;
}

static void report_job(struct job *job, int failures, bool last_round)
{
    const test *judged = &tests[job - jobs];
    bool passed = job->result == PASSED;
    bool is_news = !passed && !repeats_a_failure(job) && (last_round || failures == 1);
    off_t printed = job->outcome->printed;
    if (printed < 0)
        printed = lseek(job->output, 0, SEEK_END);
    off_t skipped = printed > OUTPUT_SHOWN ? printed - OUTPUT_SHOWN : 0;
    excerpt report = read_from(job->output, skipped);

    hold_back(job, report);
    if ((test_count == 1 && !is_held_back(job)) || (is_news && failures <= FAILURES_SHOWN)) {
        if (skipped > 0)
            printf("(%lld bytes of output left out)\n", (long long)skipped);
        fwrite(report.bytes, 1, report.length, stdout);
    } else if (is_news) {
        printf("%s %s", job->result == UNCHECKED ? "CANNOT CHECK" : "FAIL", judged->name);
        printf(judged->rule[0] != '\0' ? " (rule %s)\n" : "%s\n", judged->rule);
    }
    if (setting("LIST", 0))
        printf("%s %s %s\n", passed ? "passed:" : "failed:", judged->rule, judged->name);
    job->has_passed = passed;
    if (!passed || last_round)
        record_job(job, report, (size_t)(printed - skipped));
    free(report.bytes);
    close(job->output);
    close(job->members);
}

static void abandon_jobs(int from, int to)
{
    for (struct job *job = jobs + from; job < jobs + to; job++) {
        if (job->pid != 0) {
            kill(job->pid, SIGTERM);
            waitpid(job->pid, NULL, 0);
        }
        close(job->output);
        close(job->members);
    }
}

bool run_tests(verdict (*try_test)(const test *), bool stop_at_failure, bool last_round)
{
    if (setting("NAMES_ONLY", 0)) {
        for (const test *each = tests; each < tests + test_count; each++)
            printf("  %-4s %s\n", each->rule, each->name);
        exit(2); /* nothing was checked */
    }
    if (setting("TOGETHER", 0)) { /* see together.c */
        for (int i = 0; i < test_count; i++) {
            dprintf(STDERR_FILENO, "\nTOGETHER %s\n", tests[i].name);
            jobs[i].has_passed = try_test(&tests[i]) == PASSED;
        }
        return true;
    }
    int at_once = setting("JOBS", (int)sysconf(_SC_NPROCESSORS_ONLN));
    at_once = at_once < 1 ? 1 : at_once > MAX_JOBS ? MAX_JOBS : at_once;
    bool keep_going = setting("KEEP_GOING", 0);
    int timeouts_left = setting("TIMEOUTS", MAX_TESTS);
    int failures = 0;
    int repeats = 0;
    int started = 0;
    int running = 0;

    for (int i = 0; i < test_count; i++)
        jobs[i].has_passed = false;
    for (int next = 0; next < test_count; next++) {
        while (next == started || jobs[next].pid != 0) {
            if (running < at_once && started < test_count && started - next < MAX_UNPRINTED) {
                start_job(&jobs[started++], try_test);
                running++;
            } else {
                wait_for_a_job();
                running--;
            }
        }
        verdict result = jobs[next].result;
        failures += result != PASSED;
        bool is_repeat = repeats_a_failure(&jobs[next]);
        repeats += is_repeat;
        report_job(&jobs[next], failures - repeats, last_round);
        /* One timeout is likely to be followed by many, at several seconds each. */
        bool stop = result == TIMED_OUT ? !keep_going || --timeouts_left <= 0
                                        : !keep_going && result != PASSED && !is_repeat &&
                                              stop_at_failure && last_round;
        if (stop) {
            abandon_jobs(next + 1, started);
            break;
        }
    }
    if (!last_round && failures > 1)
        printf("%d more failed. LIST=1 names every test.\n", failures - 1);
    else if (repeats > 0 && getenv("HELD_BACK") == NULL)
        printf("%d more failed, and add nothing new. LIST=1 names every test.\n", repeats);
    return failures == 0;
}

int finish_run(bool passed)
{
    for (int i = 0; i < test_count; i++)
        if (!jobs[i].recorded)
            end_line(begin_line(jobs[i].has_passed ? "passed" : "skipped", &tests[i]));
    return passed ? 0 : 1;
}
