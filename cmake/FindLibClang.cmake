# Finds the newest libclang, 17 or later, and defines the target LibClang.
# It must not be joined by libLLVM on the link line, which exports a second copy of isl.
set(llvm_roots)
foreach(version RANGE 17 30)
  list(PREPEND llvm_roots /usr/lib/llvm-${version} /usr/lib/llvm${version} /usr/lib64/llvm${version})
endforeach()
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_roots} PATH_SUFFIXES include REQUIRED)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64 REQUIRED)

add_library(LibClang INTERFACE)
target_include_directories(LibClang SYSTEM INTERFACE ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(LibClang INTERFACE ${LIBCLANG_LIBRARY})
