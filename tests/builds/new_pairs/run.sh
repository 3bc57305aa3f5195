# Joined or exchanged loops put a sum beside a difference, which gcc 12 then fuses.
# compilers: gcc
for flags in -march=native "-march=native -DTABLE" -DOWN_TARGET; do
  $CC -O2 -ffp-contract=off $flags -fopenmp main.c -o program -lm
  ./program
done
