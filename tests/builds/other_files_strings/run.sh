# A string keeps its address, though the function that returns it is copied to another file.
# through: cc
# expect: new loops
$CC -O2 -ffp-contract=off -c main.c parts.c
$CC main.o parts.o -o program
./program
