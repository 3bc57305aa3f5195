# ThreadSanitizer finds no race in a serial program.
# compilers: gcc
$CC -O2 -g -ffp-contract=off -fopenmp -fsanitize=thread main.c -o program
setarch -R ./program
