# A macro redefines a type keyword.
# expect: new loops
$CC -O3 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
