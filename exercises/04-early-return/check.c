#include "tasks.h"

bool withdraw(int amount);

static void *spender(void *arg)
{
    bool *paid = arg;
    *paid = withdraw(70);
    note(AT, *paid ? "is paid %n" : "is refused %n", 70);
    return NULL;
}

TEST(two_spenders, "", "")
{
    bool paid[2];
    int first = spawn(spender, &paid[0]);
    int second = spawn(spender, &paid[1]);
    join(first);
    join(second);
    if (paid[0] == paid[1])
        fail("%s spenders got 70, from an account of 100.", paid[0] ? "Both" : "Neither of the");
    CHECK(!withdraw(31));
    CHECK(withdraw(30));
}
