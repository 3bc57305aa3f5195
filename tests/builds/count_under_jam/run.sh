# A count that stays in memory, in a vector loop that lies in a jammed one, in a threaded one.
# expect: new loops
$CC -O2 -march=native -ffp-contract=off -fno-strict-aliasing -fopenmp -DLOOPWRIGHT_MIN_WORK=0 main.c -o program
./program
