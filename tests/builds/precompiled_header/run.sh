# A precompiled header, as CMake passes it to clang.
# expect: new loops
# compilers: clang-19
# through: cc
$CC -O2 -fopenmp -Winvalid-pch -Xclang -emit-pch -Xclang -include -Xclang grid.h -x c-header -o grid.pch -c /dev/null
$CC -O2 -fopenmp -Winvalid-pch -Xclang -include-pch -Xclang grid.pch -Xclang -include -Xclang grid.h -c main.c
$CC -fopenmp main.o -o program
./program
