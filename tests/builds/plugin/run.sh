# A library is loaded, run and unloaded, again and again.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp -fPIC -shared plugin.c -o plugin.so
$CC -O2 main.c -o program
./program ./plugin.so
