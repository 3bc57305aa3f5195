#include <setjmp.h>
#include <signal.h>
#include <unistd.h>
static sigjmp_buf back;
static void expire(int s) { siglongjmp(back, s); }
int with_timeout(void (*job)(void)) {
  signal(SIGALRM, expire);
  if (sigsetjmp(back, 1))
    return 1;
  ualarm(20000, 0);
  job();
  return 0;
}
