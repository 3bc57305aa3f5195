# A child runs a loop that its parent has run on threads.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
