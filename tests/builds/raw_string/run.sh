# A raw string holds a line that looks like a directive.
# compilers: gcc
# through: cc
$CC -O2 -ffp-contract=off -fopenmp main.c -o program -lm
./program
