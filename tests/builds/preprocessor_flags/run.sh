# A definition is passed with -Wp, beside a dependency file.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp -Wp,-MD,main.d,-DSCALE=3.0 main.c -o program -lm
./program
