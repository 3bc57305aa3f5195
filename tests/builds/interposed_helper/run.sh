# The program replaces a function that its shared library exports.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp -fPIC -shared library.c -o libfill.so
$CC -O2 main.c ./libfill.so -o program
./program
