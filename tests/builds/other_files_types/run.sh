# Between files, a struct may be spelled otherwise, and a float may be read as an integer.
# through: cc
# expect: new loops
$CC -O2 -ffp-contract=off -c main.c parts.c
$CC main.o parts.o -o program
./program
