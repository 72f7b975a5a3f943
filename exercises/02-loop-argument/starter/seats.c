#include <pthread.h>

#define SEATS 3

void sit_in(int seat); /* the test supplies this */
void fill_seats(void);

static void *guest(void *arg)
{
    int seat = *(int *)arg;
    sit_in(seat);
    return NULL;
}

void fill_seats(void)
{
    pthread_t threads[SEATS];
    int seat;

    for (seat = 0; seat < SEATS; seat++)
        pthread_create(&threads[seat], NULL, guest, &seat);
    for (int i = 0; i < SEATS; i++)
        pthread_join(threads[i], NULL);
}
