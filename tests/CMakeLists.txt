# Each unit/*.c is a cmocka program, and each test_*.py a unittest file that runs the command line.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_sources})
  cmake_path(GET source STEM name)
  add_executable(unit_${name} ${source})
  target_link_libraries(unit_${name} PRIVATE core PkgConfig::CMOCKA)
  add_test(NAME unit_${name} COMMAND unit_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# Generated programs hold this run-time as one text; each file must also compile alone.
file(GLOB ooc_sources CONFIGURE_DEPENDS ../runtime/ooc/*.c)
add_library(ooc_runtime OBJECT ${ooc_sources})
target_compile_definitions(ooc_runtime PRIVATE _GNU_SOURCE)
target_compile_options(ooc_runtime PRIVATE -Wall -Wextra)

add_custom_target(parsers)
file(GLOB parser_sources CONFIGURE_DEPENDS parsers/*.c)
foreach(source ${parser_sources})
  cmake_path(GET source STEM name)
  add_executable(parser_${name} ${source})
  target_link_libraries(parser_${name} PRIVATE core)
  add_dependencies(parsers parser_${name})
  if(LOOPWRIGHT_LIBFUZZER)
    target_link_options(parser_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(parser_${name} PRIVATE replay.c)
    add_test(NAME parser_${name} COMMAND parser_${name} tests/parsers/${name}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -m unittest discover -s tests -p ${name}.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# The longest start first, even where CTest has no times from an earlier run.
set_tests_properties(test_builds test_cases test_scripts test_ooc_results PROPERTIES COST 100)

# Each web/tests/*.test.js drives the workbench in a browser. Firefox runs no more of the server
# than Chromium does, so the sanitizers go without it.
file(GLOB browser_tests CONFIGURE_DEPENDS ../web/tests/*.test.js)
if(LOOPWRIGHT_SANITIZE)
  list(FILTER browser_tests EXCLUDE REGEX "/firefox[^/]*$")
endif()
foreach(script ${browser_tests})
  cmake_path(GET script STEM name)
  add_test(NAME browser_${name} COMMAND node ${script})
endforeach()

# A sanitizer's status must not pass for the 1 of bad input. GLib's slices would hide leaks.
# gcc 12's LeakSanitizer may crash on the thread-local storage of a library that was loaded late.
get_property(tests DIRECTORY PROPERTY TESTS)
set(environment
    LOOPWRIGHT=$<TARGET_FILE:loopwright> ASAN_OPTIONS=exitcode=99:intercept_tls_get_addr=0
    UBSAN_OPTIONS=exitcode=99 G_SLICE=always-malloc G_DEBUG=fatal-criticals OMP_WAIT_POLICY=passive)
set(timeout 600)
if(LOOPWRIGHT_SANITIZE)
  set(timeout 1800)
endif()
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT ${timeout}
                     FAIL_REGULAR_EXPRESSION "isl_ctx not freed;Ran 0 tests")
set_property(TEST unit_closure_random APPEND PROPERTY ENVIRONMENT LOOPWRIGHT_DEBUG_ISL=1
             LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/closure_leaks.supp)
