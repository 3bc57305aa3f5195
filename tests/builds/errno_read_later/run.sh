# errno is set in a loop, and read after another call has succeeded.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
