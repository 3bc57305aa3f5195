# Where the bare build leaves a pair unfused, new loops run, and leave it unfused too.
# expect: new loops by cc
# compilers: gcc
$CC -O2 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
