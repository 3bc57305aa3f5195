# Functions with the library's names are the program's own, and keep state.
$CC -O2 -ffp-contract=off -fopenmp -isystem include main.c own.c -DCALL=parity -o program
./program
for flag in -fno-builtin -fno-builtin-cos; do
  $CC -O2 -ffp-contract=off -fopenmp -isystem include $flag main.c own.c -DCALL=cos -o program
  ./program
done
