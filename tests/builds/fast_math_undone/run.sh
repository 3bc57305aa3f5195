# A later flag forbids the reordering that an earlier one allowed.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp -Ofast -O2 main.c -o program -lm
./program
$CC -O2 -ffp-contract=off -fopenmp -ffast-math -fno-associative-math main.c -o program -lm
./program
