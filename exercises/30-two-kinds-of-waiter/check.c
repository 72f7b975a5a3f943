#include "tasks.h"

void put(int new_item);
int take(void);

static void *taker(void *item)
{
    *(int *)item = take();
    return NULL;
}

TEST(two_takers, "", "")
{
    int taken[2];
    int first = spawn(taker, &taken[0]);
    int second = spawn(taker, &taken[1]);
    settle();
    put(1);
    put(2);
    join(first);
    join(second);
    EXPECT(taken[0] + taken[1], 1 + 2);
}

static void *putter(void *item)
{
    put(*(int *)item);
    return NULL;
}

TEST(two_putters, "", "")
{
    int items[] = {2, 4};
    put(1);
    int first = spawn(putter, &items[0]);
    int second = spawn(putter, &items[1]);
    settle();
    EXPECT(take(), 1);
    EXPECT(take() + take(), 2 + 4);
    join(first);
    join(second);
}
