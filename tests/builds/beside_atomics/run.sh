# A function that uses atomics has an ordinary loop too.
# expect: new loops
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
