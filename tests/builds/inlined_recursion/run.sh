# How far a recursion is inlined, and so what is fused in it, depends on the size of its caller.
# compilers: gcc
$CC -O2 -march=native main.c -o program
./program
$CC -O3 -march=native main.c -o program
./program
