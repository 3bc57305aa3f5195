# A signal handler in another file jumps out of a loop.
$CC -O2 -ffp-contract=off -fopenmp main.c other.c -o program -lm
timeout 5 ./program
