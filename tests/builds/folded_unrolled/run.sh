# The compiler unrolls a loop, and folds the calls on its counter.
$CC -O3 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
