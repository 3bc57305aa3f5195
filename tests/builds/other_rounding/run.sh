# A pragma or attribute turns on fusing or turns off reordering; x87 keeps more bits than a double.
# compilers: gcc
for flags in -DFUSED -DCLONED '-DSTRICT -ffast-math' -mfpmath=387 '-std=c11 -mfpmath=387'; do
  $CC -O2 -fopenmp $flags main.c -o program
  ./program
done
