# Compiles runtime/prebuilt.inc to assembly, hardened as any user's flags might ask. It is for gcc's
# threads on x86-64; with another compiler it is empty, and each object compiles its own run-time.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(TRANSFORM RUNTIME_FILES PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
  add_custom_command(
    OUTPUT prebuilt.s
    COMMAND ${CMAKE_C_COMPILER} -O2 -march=x86-64 -fopenmp -fPIC -fvisibility=hidden
            -fdata-sections -fno-ident -fcf-protection -fstack-protector-strong
            -fstack-clash-protection -fno-omit-frame-pointer -fno-reorder-blocks-and-partition
            -S -x c ${PROJECT_SOURCE_DIR}/runtime/prebuilt.inc -o prebuilt.s
    DEPENDS ${inputs}
    VERBATIM)
else()
  file(CONFIGURE OUTPUT prebuilt.s CONTENT "")
endif()
