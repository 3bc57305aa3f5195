# A header that only some targets include changes a macro; so does a pragma that names a target.
$CC -O2 -ffp-contract=off -fopenmp -mavx2 main.c -o program
./program
$CC -O2 -ffp-contract=off -fopenmp -DRETARGET main.c -o program
./program
