# Objects that hold the prebuilt run-time link with each other, and with those that cannot.
# through: cc
# compilers: gcc
# expect: new loops
$CC -O1 -ffp-contract=off -g -fPIC -DPART=first -c part.c -o first.o
$CC -O1 -ffp-contract=off -DPART=second -DOWN_NAMES -c part.c -o second.o
$CC -O1 -ffp-contract=off -DPART=third -c part.c -o third.o
$CC -O1 -ffp-contract=off -c main.c
for flags in -fuse-ld=bfd "-fuse-ld=gold -Wl,--gc-sections" -static; do
  gcc $flags second.o first.o third.o main.o -o program -lm
  ./program
done
