# The compiler knows an exponent, and multiplies instead of calling pow.
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
