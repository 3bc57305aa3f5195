/* runtime/ceilings.c is compiled here and now, to use the instructions that this machine has. */
#include "measure/ceilings.h"

#include "measure/program.h"

json_t *ceilings_measure(const char *compiler, GError **error) {
  g_autoptr(Program) program =
      program_new_in_style("ceilings.c", compiler, NULL, BUILD_AS_GIVEN, error);
  char *flags[] = {"-O2", "-march=native", "-ffp-contract=fast", "-pthread", NULL};
  g_autoptr(ProcessResult) run =
      program && program_compile_runtime(program, program->scratch, "ceilings.c", "ceilings", flags,
                                         error)
          ? program_run(program, "ceilings", NULL, NULL, error)
          : NULL;
  json_t *ceilings = run ? json_loads(run->out->str, 0, NULL) : NULL;
  if (run && !ceilings)
    fail(error, ERROR_INPUT, "the ceilings of this machine could not be measured");
  return ceilings;
}
