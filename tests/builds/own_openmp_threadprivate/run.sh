# The program's own OpenMP threads keep their private data.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
