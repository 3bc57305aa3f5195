# Coverage counts the lines that were written.
# compilers: gcc
# through: cc
$CC -O1 --coverage -fopenmp -c main.c
$CC --coverage -fopenmp main.o -o program
./program
gcov main.c | grep Lines
