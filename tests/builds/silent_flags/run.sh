# Flags that change what C means, also where only a wrapper knows of them.
# through: cc
# compilers: gcc
export LOOPWRIGHT_CACHE_DIR=$PWD/cache
printf '#!/bin/sh\nexec gcc $MORE "$@"\n' >wrapper && chmod +x wrapper
for MORE in -fno-strict-aliasing "-fno-strict-aliasing -fsingle-precision-constant"; do
  MORE=$MORE ${CC/gcc/./wrapper} -O2 main.c -o program && ./program
done
$CC -O2 -fno-strict-aliasing -ftree-parallelize-loops=2 main.c -o program && ./program
