# A helper's products are fused into its caller's sums once it is inlined.
# compilers: gcc
$CC -O3 -march=native -fopenmp main.c -o program -lm
./program
$CC -O2 -march=native -fopenmp main.c -o program -lm
./program
