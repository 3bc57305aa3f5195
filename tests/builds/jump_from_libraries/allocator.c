#include <signal.h>
#include <stddef.h>
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
void __libc_free(void *);
int exposed_calls;
static void count(void) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  if (!sigismember(&blocked, SIGALRM))
    exposed_calls++;
}
void *malloc(size_t bytes) { return count(), __libc_malloc(bytes); }
void *calloc(size_t number, size_t bytes) { return count(), __libc_calloc(number, bytes); }
void free(void *block) { count(), __libc_free(block); }
