# The program's own OpenMP threads raise a signal after ours have run.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
