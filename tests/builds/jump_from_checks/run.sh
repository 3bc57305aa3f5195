# A handler that jumps out of a loop with checks must not leave our handler of faults behind.
# expect: new loops
$CC -O2 -ffp-contract=off -DLOOPWRIGHT_MIN_WORK=0 main.c -o program -lm
timeout 20 ./program
