# A child loads a library that its parent has run and unloaded.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp -fPIC -shared plugin.c -o plugin.so
$CC -O2 main.c -o program -ldl
./program
