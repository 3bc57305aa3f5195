# A local array of structs is read later, through a pointer to a member.
# expect: new loops
$CC -O3 -march=native -ffp-contract=off -fopenmp main.c -o program -lm
./program
