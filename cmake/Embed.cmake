# Compiles files into a target as GIO resources.
find_program(COMPILE_RESOURCES glib-compile-resources REQUIRED)

# Defines NAME_get_resource(). The `files` are paths from the project's folder or the build's.
function(embed_resource target name files dependencies)
  list(TRANSFORM files REPLACE ".+" "<file>\\0</file>" OUTPUT_VARIABLE entries)
  list(JOIN entries "" entries)
  set(list ${PROJECT_BINARY_DIR}/${name}.xml)
  file(CONFIGURE OUTPUT ${list} CONTENT "<gresources><gresource>${entries}</gresource></gresources>")
  add_custom_command(
    OUTPUT ${name}_files.c
    COMMAND ${COMPILE_RESOURCES} --generate-source --c-name=${name} --target=${name}_files.c
            --sourcedir=${PROJECT_SOURCE_DIR} --sourcedir=${PROJECT_BINARY_DIR} ${list}
    DEPENDS ${list} ${dependencies}
    VERBATIM)
  target_sources(${target} PRIVATE ${name}_files.c)
endfunction()

# For embedded_text() of src/support/embedded.h. The files follow the target.
function(embed_files target)
  embed_resource(${target} embedded "${ARGN}" "${ARGN}")
endfunction()
