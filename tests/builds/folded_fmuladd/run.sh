# clang folds a product and a sum of known values as if fused.
# compilers: clang-19
$CC -O2 -fopenmp main.c -o program -lm
./program
