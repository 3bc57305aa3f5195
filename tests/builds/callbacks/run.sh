# A loop hands its own functions, and the library's, to a solver in another file.
# expect: new loops by cc
# through: cc
$CC -O2 -ffp-contract=off main.c solver.c -o program -lm
./program
