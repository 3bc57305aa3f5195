# The compiler knows an argument that the loop does not spell out, and folds the call.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
