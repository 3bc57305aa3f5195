# The pragma must not reach what new loops declare.
$CC -O2 -ffp-contract=off main.c part.c -o program -lm && ./program
