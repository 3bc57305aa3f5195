# Two builds give the same object file.
# through: cc
for flags in '-flto -frandom-seed=1' -fsanitize=address -g3; do
  for copy in one two; do
    $CC -O2 -g -fopenmp $flags -c main.c
    mv main.o $copy
  done
  cmp one two && echo same
done
