# Calls fail in two ways, and errno holds the failure that the loops as written meet last.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
