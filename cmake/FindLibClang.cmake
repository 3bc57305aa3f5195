# Finds the newest libclang, 17 or later, and defines the target LibClang.
# The program loads it when it needs it: see src/frontend/libclang.h.
set(llvm_roots)
foreach(version RANGE 17 30)
  list(PREPEND llvm_roots /usr/lib/llvm-${version} /usr/lib/llvm${version} /usr/lib64/llvm${version})
endforeach()
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_roots} PATH_SUFFIXES include REQUIRED)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64 REQUIRED)

execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${LIBCLANG_LIBRARY} OUTPUT_VARIABLE libclang_headers
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "SONAME +([^\n]+)" libclang_soname "${libclang_headers}")
set(libclang_macros "#define LIBCLANG_SONAME \"${CMAKE_MATCH_1}\"\n")
file(GLOB libclang_headers ${LIBCLANG_INCLUDE_DIR}/clang-c/*.h)
foreach(header ${libclang_headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "clang_[A-Za-z0-9_]+\\(" calls "${text}")
  list(APPEND libclang_calls ${calls})
endforeach()
list(REMOVE_DUPLICATES libclang_calls)
list(TRANSFORM libclang_calls REPLACE "(.+)\\(" "#define \\1 LIBCLANG(\\1)\n")
string(JOIN "" libclang_macros "${libclang_macros}" ${libclang_calls})
file(CONFIGURE OUTPUT libclang/libclang_functions.h CONTENT "${libclang_macros}")

add_library(LibClang INTERFACE)
target_include_directories(LibClang SYSTEM INTERFACE ${LIBCLANG_INCLUDE_DIR}
                                                     ${PROJECT_BINARY_DIR}/libclang)
cmake_path(GET LIBCLANG_LIBRARY PARENT_PATH libclang_folder)
target_link_directories(LibClang INTERFACE ${libclang_folder})
target_link_libraries(LibClang INTERFACE ${CMAKE_DL_LIBS})
