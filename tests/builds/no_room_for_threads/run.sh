# No thread can start: its stack would not fit in the address space.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c -o program
ulimit -s 2000000 -v 1000000
./program
