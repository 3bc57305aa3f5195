# Starting the OpenMP library and its threads leaves errno alone, for a small job too.
# expect: new loops
for flags in -fopenmp ''; do
  $CC -O2 -ffp-contract=off $flags main.c -o program
  for n in 2 40 300; do ./program $n; done
done
