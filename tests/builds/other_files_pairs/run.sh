# A copy of another file's function must not run where that file's own code is fused.
# through: cc
# compilers: gcc
$CC -O2 -march=native -ffp-contract=off -fopenmp main.c parts.c -o program -lm
./program
