# Hooks for each function call see only the program's own functions.
# compilers: gcc
$CC -O2 -ffp-contract=off -fopenmp -finstrument-functions main.c -o program; ./program
