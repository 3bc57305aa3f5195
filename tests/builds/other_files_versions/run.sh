# Two functions are found in two versions of one file, and share a variable in the one that is linked.
# through: cc
$CC -O2 -DLOOPWRIGHT_MIN_WORK=1000 -c main.c
$CC -O2 -DLOOPWRIGHT_MIN_WORK=1000 -x c -c whole.txt
$CC main.o whole.o -o program && ./program
