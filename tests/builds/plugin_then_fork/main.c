#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static void use(void) {
  void *h = dlopen("./plugin.so", RTLD_NOW);
  ((void (*)(void))dlsym(h, "step"))();
  dlclose(h);
}
int main(void) {
  use();
  if (!fork()) {
    alarm(2);
    use();
    _exit(0);
  }
  int s;
  wait(&s);
  puts(WIFSIGNALED(s) ? "child hung" : "child ok");
}
