# Structs and unions that have no name at the end of the file.
# through: cc
# expect: new loops
$CC -O2 -ffp-contract=off -DLOOPWRIGHT_MIN_WORK=0 main.c -o program -lm
./program
