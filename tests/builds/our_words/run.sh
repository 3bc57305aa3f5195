# Macros and variables have the names of OpenMP's words, and of our own.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c -o program
./program
