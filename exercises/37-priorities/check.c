#include <limits.h>
#include <string.h>

#include "priority.h"
#include "tasks.h"

static char letters[] = "abcdefghijkl";
static char ran[16], dropped[16];

static void run_letter(void *letter)
{
    strncat(ran, letter, 1);
}

static void drop_letter(void *letter)
{
    strncat(dropped, letter, 1);
}

static tpool_task task_for(char letter)
{
    return (tpool_task){.run = run_letter, .arg = strchr(letters, letter), .drop = drop_letter};
}

#define submit_letter(pool, letter, priority)                                                      \
    EXPECT_OK(tpool_submit_priority(pool, task_for(letter), priority))

/* Its one worker is held in task 1, so that the letters pile up in the queue. */
static tpool *busy_pool(size_t capacity, tpool_policy on_full)
{
    tpool *pool = POOL(.core_threads = 1, .queue_capacity = capacity, .on_full = on_full);
    fill(pool, 1, 1);
    settle();
    return pool;
}

TEST(highest_first, "", "")
{
    tpool *pool = busy_pool(0, TPOOL_ABORT);
    submit_letter(pool, 'd', INT_MIN);
    submit_letter(pool, 'b', 1);
    EXPECT_OK(tpool_submit(pool, task_for('c')));
    submit_letter(pool, 'a', INT_MAX);
    finish(pool);
    EXPECT_TEXT(ran, "abcd");
}

TEST(equals_keep_their_order, "", "")
{
    tpool *pool = busy_pool(0, TPOOL_ABORT);
    for (int i = 0; i < 12; i++)
        submit_letter(pool, letters[i], i % 2);
    finish(pool);
    EXPECT_TEXT(ran, "bdfhjlacegik");
}

TEST(discard_spares_the_urgent, "", "")
{
    tpool *pool = busy_pool(4, TPOOL_DISCARD_OLDEST);
    submit_letter(pool, 'a', 9);
    submit_letter(pool, 'b', 1);
    submit_letter(pool, 'c', 1);
    submit_letter(pool, 'd', 1);
    submit_letter(pool, 'e', 5);
    EXPECT_TEXT(dropped, "b");
    finish(pool);
    EXPECT_TEXT(ran, "aecd");
}

static tpool_status urgent_submitter(call_plan plan)
{
    return tpool_submit_priority(plan.pool, task_for('a'), 9);
}

TEST(blocked_task_keeps_its_priority, "", "")
{
    tpool *pool = busy_pool(2, TPOOL_BLOCK);
    fill(pool, 2, 2);
    submit_letter(pool, 'b', 0);
    call *blocked = start_call(urgent_submitter, .pool = pool);
    settle();
    release(1);
    EXPECT_OK(result_of(blocked));
    finish(pool);
    EXPECT_TEXT(ran, "ab");
}
