# What `make install` copies, and the Debian package that `make package` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED) # the one that sees Debian's NumPy
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(data ${CMAKE_INSTALL_DATADIR})

# Libraries outside the loader's usual folders are found where they were at build time.
set_target_properties(loopwright PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS loopwright)
install(FILES CHANGELOG.md DESTINATION ${data}/loopwright)
install(DIRECTORY docs examples DESTINATION ${data}/loopwright)
install(FILES ${packaging}/completion.bash DESTINATION ${data}/bash-completion/completions
        RENAME loopwright)

add_custom_command(
  OUTPUT loopwright.1.gz
  COMMAND ${SYSTEM_PYTHON} ${packaging}/manual.py $<TARGET_FILE:loopwright> loopwright.1.gz
  DEPENDS loopwright ${packaging}/manual.py
  VERBATIM)
add_custom_command(
  OUTPUT copyright
  COMMAND ${SYSTEM_PYTHON} ${packaging}/notices.py copyright
  DEPENDS LICENSE web/package-lock.json loopwright ${packaging}/notices.py
  VERBATIM)
add_custom_target(manual ALL DEPENDS loopwright.1.gz copyright)
install(FILES ${PROJECT_BINARY_DIR}/loopwright.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})

configure_package_config_file(
  ${packaging}/LoopwrightConfig.cmake.in LoopwrightConfig.cmake
  INSTALL_DESTINATION ${data}/cmake/Loopwright PATH_VARS CMAKE_INSTALL_BINDIR
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(LoopwrightConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/LoopwrightConfig.cmake
              ${PROJECT_BINARY_DIR}/LoopwrightConfigVersion.cmake
        DESTINATION ${data}/cmake/Loopwright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Loopwright contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "loop optimizer for C that keeps results to the bit")
set(CPACK_PACKAGE_DESCRIPTION
    "Loopwright rewrites the loops of a C program as tiled, threaded and\n\
vectorized C, and explains why each loop can or cannot run in parallel.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libclang reads stddef.h and omp.h from packages of its own version. Only one version of the
# second can be installed, so it is not required.
string(REGEX MATCH "llvm-([0-9]+)" llvm_folder "${LIBCLANG_INCLUDE_DIR}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "gcc | clang, libc6-dev, binutils, libclang1-${CMAKE_MATCH_1}, libclang-common-${CMAKE_MATCH_1}-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libomp-${CMAKE_MATCH_1}-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libopenmpi-dev, openmpi-bin, libpapi-dev, valgrind, bash-completion, www-browser")
include(CPack)
