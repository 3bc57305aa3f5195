# An #include stands in a loop, and in a helper that a loop calls.
# expect: new loops by cc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program
./program
