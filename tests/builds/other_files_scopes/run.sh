# What a copy would see, or let its caller see, that the real function does not.
# through: cc
# expect: new loops
$CC -O2 -ffp-contract=off -DLOOPWRIGHT_MIN_WORK=1000 -c main.c parts.c roots.c
$CC main.o parts.o roots.o -Wl,--wrap=own -o program -lm
./program
