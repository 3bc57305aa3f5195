# Each item points to its own memory, until some overlap, coincide or are missing.
# expect: new loops by cc
# through: cc
# compilers: gcc
$CC -O2 -ffp-contract=off -DLOOPWRIGHT_MIN_WORK=0 main.c -o program -lm
./program
