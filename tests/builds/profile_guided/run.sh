# A profile-guided build.
# compilers: gcc
# through: cc
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp -fprofile-generate main.c kernel.c -o program -lm
./program
$CC -O2 -ffp-contract=off -fopenmp -fprofile-use main.c kernel.c -o program -lm
./program
