# A build that allows no warning.
# expect: new loops
$CC -O2 -ffp-contract=off -fopenmp -std=c99 -Werror -Wall -Wextra -Wpedantic -Wimplicit-fallthrough \
  -Wconversion -Wdouble-promotion -Wdeclaration-after-statement -Wredundant-decls -Wnested-externs \
  -Wunused-macros -Wshadow -Wundef -Wmissing-prototypes -Wcast-qual -Wfloat-equal main.c -o program -lm
./program
