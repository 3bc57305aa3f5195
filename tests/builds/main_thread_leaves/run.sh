# The program ends with its last thread, so no idle one may stay.
$CC -O2 -pthread main.c -o program && timeout 60 ./program
