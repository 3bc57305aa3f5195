# The file that seems to define a function is not the one in the link, which lacks all that it needs.
# through: cc
$CC -O2 -ffp-contract=off -c main.c used.c weak.c
$CC main.o used.o -o program && ./program
$CC main.o used.o -static -o program && ./program
$CC main.o weak.o used.o -o program && ./program
