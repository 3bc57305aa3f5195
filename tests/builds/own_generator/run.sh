# A project may bring its own rand, in an object or a library.
flags="-O2 -ffp-contract=off -fopenmp"
$CC $flags -c main.c -o main.o
gcc -O2 -fPIC -c own.c
gcc -shared own.o -o libown.so
for other in own.o ./libown.so -no-pie; do
  $CC $flags main.o $other -o program
  ./program
done
