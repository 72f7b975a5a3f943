#include "tasks.h"

void post(int new_letter);
int collect(void);

static void *collector(void *sent)
{
    EXPECT(collect(), *(int *)sent);
    return NULL;
}

static void deliver(int letter, bool collector_first)
{
    int thread = spawn(collector, &letter);
    if (collector_first)
        settle();
    note(AT, "posts %n", letter);
    post(letter);
    join(thread);
}

TEST(letter_comes_first, "", "")
{
    deliver(42, false);
}

TEST(collector_comes_first, "", "")
{
    deliver(7, true);
}

TEST(zero_is_a_letter_too, "", "")
{
    deliver(0, false);
}

TEST(so_is_minus_one, "", "")
{
    deliver(-1, false);
}
