# A signal handler jumps out of a loop, which is then run again.
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
