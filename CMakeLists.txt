cmake_minimum_required(VERSION 3.20)
project(loopwright VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET isl>=0.25 gio-unix-2.0 jansson hwloc)
include(cmake/FindLibClang.cmake)

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER CORE_SOURCES EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(core STATIC ${CORE_SOURCES})
target_include_directories(core PUBLIC src)
target_compile_options(core PUBLIC -Wall -Wextra)
target_compile_definitions(core PUBLIC LOOPWRIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC PkgConfig::DEPS LibClang m)

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
add_executable(loopwright ${CLI_SOURCES})
target_link_libraries(loopwright PRIVATE core)
