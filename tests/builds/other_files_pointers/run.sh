# Another file calls through pointers, and so does one of their targets. Then that target is edited,
# and its caller is not compiled again.
# expect: new loops by cc
# through: cc
# compilers: gcc
flags='-O2 -ffp-contract=off -DLOOPWRIGHT_MIN_WORK=0'
$CC $flags -c main.c model.c
$CC main.o model.o -o program -lm && ./program
sed -i 's/a \* b/a + b/' model.c
$CC $flags -c model.c
$CC main.o model.o -o program -lm && ./program
