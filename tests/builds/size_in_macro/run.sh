# A variable is read after the loop only as an array size, inside a macro.
# expect: new loops
$CC -O3 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
