#include "counter.h"
#include "tasks.h"

#define SEATS 3

void sit_in(int seat);
void fill_seats(void);

static bool held;
static counter guests_in[SEATS];

void sit_in(int seat)
{
    note(AT, "sits in seat %n", seat);
    if (seat < 0 || seat >= SEATS)
        fail("A thread asked for seat %d. The seats are 0, 1 and 2.", seat);
    if (counter_add(&guests_in[seat], 1) > 0)
        fail("Two threads sat in seat %d.", seat);
    if (held)
        wait_at_gate(1);
}

static void expect_full_house(const char *otherwise)
{
    for (int seat = 0; seat < SEATS; seat++)
        if (counter_get(&guests_in[seat]) == 0)
            fail("Seat %d is empty%s.", seat, otherwise);
}

TEST(each_seat_is_taken_once, "", "")
{
    fill_seats();
    expect_full_house("");
}

static void *caller(void *arg)
{
    fill_seats();
    return arg;
}

TEST(all_sit_at_once, "", "")
{
    held = true;
    int thread = spawn(caller, NULL);
    settle();
    expect_full_house(" while another is in use: the threads do not run side by side");
    release(1);
    join(thread);
}
