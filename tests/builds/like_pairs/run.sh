# Two members are updated alike, which is no complex product.
# expect: new loops
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp -march=native main.c -o program -lm
./program
