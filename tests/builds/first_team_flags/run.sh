# Starting the OpenMP library raises no floating-point flag.
# expect: new loops
$CC -O2 -fopenmp main.c -o program -lm
./program
