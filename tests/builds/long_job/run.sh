# A long job is run in pieces, with the loop as written between them, whichever turns out faster.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
