# The compiler works out the trips of a short loop, unrolls it, and folds the calls on what it steps.
# expect: new loops
# through: cc
$CC -O3 -ffp-contract=off -fopenmp -DLOOPWRIGHT_MIN_WORK=0 main.c -o program -lm
./program
