# A system header's types and macros depend on the target flags.
# expect: new loops by cc
$CC -O2 -ffp-contract=off -fopenmp -mavx2 -isystem include main.c -o program -lm
./program
