# A handler may jump out of loops that call nothing. So while one is set, it must not run inside what
# new loops call: malloc, the loader, or OpenMP. All of these allocate, and allocator.c counts.
# expect: new loops
$CC -O2 -ffp-contract=off -c main.c
gcc -c allocator.c
$CC main.o allocator.o -o program -lm
./program
$CC -O2 -ffp-contract=off -fopenmp main.c allocator.o -o program -lm
./program
OMP_NUM_THREADS=1 ./program
