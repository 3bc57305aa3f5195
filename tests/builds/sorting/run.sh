# qsort runs on threads only if its comparison looks at nothing but two elements.
# through: cc
# expect: new loops
$CC -O2 -ffp-contract=off -DLOOPWRIGHT_MIN_WORK=0 main.c -o program -lm
./program
