# A helper's constant has the name of a variable of its caller.
# expect: new loops
$CC -O3 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
