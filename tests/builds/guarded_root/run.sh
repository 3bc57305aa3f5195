# A square root under a condition raises no flag where the condition fails.
# expect: new loops
# compilers: gcc
$CC -O2 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
