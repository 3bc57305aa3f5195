# A helper names a structure whose tag its caller declares again.
$CC -O3 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
