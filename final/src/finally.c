#include "finally.h"

#include "fork.h"

typedef struct {
    void (*finally)(void *);
    void *arg;
    unsigned generation;
} cleanup;

static void clean_up(void *arg)
{
    cleanup *self = arg;
    if (!is_inherited(self->generation))
        self->finally(self->arg);
}

void tp_call_finally(void (*body)(void *), void *body_arg, void (*finally)(void *), void *arg)
{
    cleanup self = {finally, arg, tp_generation};
    pthread_cleanup_push(clean_up, &self);
    call_user(body, body_arg);
    pthread_cleanup_pop(1);
}

void tp_wait_without_cancel(pthread_cond_t *cond, pthread_mutex_t *lock)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_cond_wait(cond, lock);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

void tp_join_without_cancel(pthread_t thread)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancel_state, &cancel_state);
}
