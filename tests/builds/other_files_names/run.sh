# Functions of other files whose private names clash with each other's and with the caller's.
# through: cc
# expect: new loops
$CC -O2 -ffp-contract=off -c main.c first.c second.c third.c
$CC main.o first.o second.o third.o -o program
./program
