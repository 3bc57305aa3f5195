# Without -fopenmp, a small job runs a team's function alone, also on a thread of another team.
# through: cc
# compilers: gcc
# expect: new loops
$CC -O1 -ffp-contract=off -c kernels.c
gcc -O1 -fopenmp main.c kernels.o -o program
./program
