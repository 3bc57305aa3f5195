# A signal is blocked after a loop has run on threads.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
