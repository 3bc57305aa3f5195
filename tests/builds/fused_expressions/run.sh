# clang fuses only within an expression, which new loops can do alike.
# expect: new loops
# compilers: clang-19
$CC -O2 -march=native -fopenmp main.c -o program
./program
