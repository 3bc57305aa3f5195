# Compiles files into a target as GIO resources, for embedded_text() of src/support/embedded.h.
find_program(COMPILE_RESOURCES glib-compile-resources REQUIRED)

# The files follow the target, as paths from the project's folder.
function(embed_files target)
  list(TRANSFORM ARGN REPLACE ".+" "<file>\\0</file>" OUTPUT_VARIABLE entries)
  list(JOIN entries "" entries)
  set(list ${PROJECT_BINARY_DIR}/embedded.xml)
  file(CONFIGURE OUTPUT ${list} CONTENT "<gresources><gresource>${entries}</gresource></gresources>")
  add_custom_command(
    OUTPUT embedded_files.c
    COMMAND ${COMPILE_RESOURCES} --generate-source --c-name=embedded
            --sourcedir=${PROJECT_SOURCE_DIR} --target=embedded_files.c ${list}
    DEPENDS ${list} ${ARGN}
    VERBATIM)
  target_sources(${target} PRIVATE embedded_files.c)
endfunction()
