#include <stdio.h>
#include <pthread.h>
#define N 2000000
static double a[N];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *work(void *unused) {
  pthread_mutex_lock(&lock); /* no cancellation point until it is unlocked */
  for (int i = 0; i < N; i++)
    a[i] = i * 0.5;
  pthread_mutex_unlock(&lock);
  pthread_testcancel();
  return unused;
}
int main(void) {
  pthread_t t;
  pthread_mutex_lock(&lock);
  pthread_create(&t, 0, work, 0);
  pthread_cancel(t);
  pthread_mutex_unlock(&lock);
  pthread_join(t, 0);
  printf("%g, lock is %s\n", a[N - 1], pthread_mutex_trylock(&lock) ? "held for ever" : "free");
}
