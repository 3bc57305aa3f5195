# A function is declared weak after its definition.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c other.c -o program -lm
./program
