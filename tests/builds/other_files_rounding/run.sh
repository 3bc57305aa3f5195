# The bare build neither fuses nor folds across a call to another file, unless it has -flto.
# through: cc
for flags in "" "-ffp-contract=off" "-flto"; do
  $CC -O2 -march=native $flags main.c parts.c -o program -lm
  ./program
done
