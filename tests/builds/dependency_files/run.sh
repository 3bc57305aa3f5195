# Every way to ask for a dependency file gives the compiler's own.
# through: cc
for flags in '-MD -MP' '-Wp,-MMD,out.d' '-Wp,-MD,out.d,-DX' '--write-user-dependencies' '-MMD -MF out.d -MT x'; do
  $CC -O2 -fopenmp $flags -c main.c -o out.o
  sort ./*.d
  rm ./*.d
done
DEPENDENCIES_OUTPUT=out.d $CC -O2 -fopenmp -c main.c
ls
cat out.d || true
