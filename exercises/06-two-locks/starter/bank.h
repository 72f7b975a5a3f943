/* The test has its own copy of these, so leave them as they are. */
#ifndef BANK_H
#define BANK_H

#include <pthread.h>

typedef struct {
    int number;  /* never changes, and no two accounts share one */
    int balance; /* guarded by lock */
    pthread_mutex_t lock;
} account;

/* The test supplies this. It needs both accounts' locks. */
void move_money(account *from, account *to, int amount);

/* Any thread may call this, with two different accounts. */
void transfer(account *from, account *to, int amount);

#endif
