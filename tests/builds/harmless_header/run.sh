# A header that only some builds include defines nothing that the loop uses.
# expect: new loops
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
