#include <stdio.h>
#define N 400000
double a[N]; static long calls;
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void*f,void*c){calls++;}
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void*f,void*c){}
int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = a[i] * 0.5 + i;
  printf("%ld\n", calls);
}
