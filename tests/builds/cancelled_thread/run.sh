# A thread with a cancellation pending runs a loop while it holds a lock.
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
