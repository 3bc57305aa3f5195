# Objects of two types overlap, as -fno-strict-aliasing allows.
# compilers: gcc
$CC -O2 -fno-strict-aliasing -ffp-contract=off -fopenmp main.c -o program -lm
./program
