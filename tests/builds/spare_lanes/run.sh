# The lanes of a kernel that hold no real cell raise no flag.
# expect: new loops
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
