# Two calls of one expression fail in different ways, and errno tells which came last.
# expect: new loops by cc
# through: cc
# compilers: gcc
export LOOPWRIGHT_DEBUG_LANES=outer
$CC -O1 -march=native -ffp-contract=off -DLOOPWRIGHT_MIN_WORK=0 main.c -o program -lm
./program
