# A helper's frame fits the main thread's stack, but not a worker's.
# expect: new loops
$CC -O3 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
ulimit -s unlimited
./program
