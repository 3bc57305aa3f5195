# Steps between structs are planned in bytes, which a flag may change, and so may an attribute the
# order of the bytes.
# compilers: gcc
$CC -O2 -march=native -ffp-contract=off -fopenmp -fpack-struct=2 main.c -o program -lm
./program
$CC -O2 -march=native -ffp-contract=off -fopenmp reversed.c -o program -lm
./program
