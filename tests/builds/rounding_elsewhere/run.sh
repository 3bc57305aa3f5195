# Another file sets the rounding mode and flush-to-zero, and reads the exception flags.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c scale.c -o program -lm
./program
