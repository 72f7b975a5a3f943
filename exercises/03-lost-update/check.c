#include "tasks.h"

int take_ticket(void);

static void *customer(void *arg)
{
    int *ticket = arg;
    *ticket = take_ticket();
    note(AT, "got ticket %n", *ticket);
    return NULL;
}

TEST(tickets_differ, "", "")
{
    int tickets[2];
    int first = spawn(customer, &tickets[0]);
    int second = spawn(customer, &tickets[1]);
    join(first);
    join(second);
    if (tickets[0] == tickets[1])
        fail("The customers both got ticket %d.", tickets[0]);
    EXPECT(tickets[0] + tickets[1], 1 + 2);
    EXPECT(take_ticket(), 3);
}
