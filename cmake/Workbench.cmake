# Bundles web/ and compiles it, with the examples, into `core`, for workbench_resource().
# Without npm or its packages there is no page, and every command but `view` works.
find_program(NPM npm)
set(web ${PROJECT_SOURCE_DIR}/web)
set(installed ${web}/node_modules/.package-lock.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/package-lock.json)
if(NPM AND ${web}/package-lock.json IS_NEWER_THAN ${installed}) # or nothing is installed
  execute_process(COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
                  WORKING_DIRECTORY ${web} OUTPUT_QUIET)
endif()

file(GLOB contents CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} examples/*.[ch])
list(TRANSFORM contents PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
if(NPM AND EXISTS ${installed})
  set(page page/index.html page/main.js page/style.css)
  file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${web}/node_modules/.bin/esbuild index.html main.ts style.css --bundle --minify
            --loader:.html=copy --log-level=warning --outdir=${PROJECT_BINARY_DIR}/page
    WORKING_DIRECTORY ${web}/src
    DEPENDS ${page_sources} ${installed}
    VERBATIM)
  list(APPEND contents ${page})
  list(APPEND inputs ${page})
else()
  set(regret "The page of `loopwright view` is left out: it needs npm and its packages.")
  add_custom_target(no_page COMMAND ${CMAKE_COMMAND} -E echo ${regret} VERBATIM)
  install(CODE "message(WARNING \"${regret}\")")
  add_dependencies(core no_page)
endif()
embed_resource(core workbench "${contents}" "${inputs}")
