# New loops anywhere in a function may change which half of a complex product gcc 12 fuses there.
# compilers: gcc
for flags in -ffp-contract=off "-ffp-contract=off -flto"; do
  $CC -O3 -march=native $flags -fopenmp main.c -o program -lm
  ./program 100
done
