# _Pragma makes a function weak.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c other.c -o program -lm
./program
