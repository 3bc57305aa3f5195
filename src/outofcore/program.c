/* Puts the program together: the tiles' code as the optimizer leaves it, the run-time, and the
   tables that describe the job. */
#include "compiler/line.h"
#include "driver/optimize.h"
#include "model/rounding.h"
#include "outofcore/code.h"
#include "support/cleanup.h"
#include "support/embedded.h"
#include "support/files.h"
#include "support/intern.h"

static const char opening[] =
    "/* Runs `%s` on arrays that stay on disk. Written by Loopwright " LOOPWRIGHT_VERSION ".\n\n"
    "     cc -O3 -march=native -fopenmp program.c -o program -lm && ./program\n"
    "     mpicc -O3 -march=native -fopenmp program.c -o program -lm && mpirun -n %d ./program\n\n"
    "   It uses MPI wherever <mpi.h> is found, unless it is built with -DOOC_SERIAL.\n"
    "   `./program --help` tells how to name other files. */\n"
    "#define _GNU_SOURCE\n"
    "#if !defined OOC_SERIAL && !defined OOC_MPI && __has_include(<mpi.h>)\n"
    "#define OOC_MPI\n"
    "#endif\n";

static const char no_contraction[] = "#ifdef __clang__\n"
                                     "#pragma STDC FP_CONTRACT OFF\n"
                                     "#else\n"
                                     "#pragma GCC optimize(\"fp-contract=off\")\n"
                                     "#endif\n";

static const char no_vectors[] = "#if __GNUC__ == 12 /* it would fuse complex products */\n"
                                 "#pragma GCC optimize(\"no-tree-vectorize\")\n"
                                 "#endif\n";

static const char quick_to_build[] =
    "/* The rest waits for the disk, and would take seconds to optimize. */\n"
    "#ifndef __clang__\n"
    "#pragma GCC optimize(\"Og\")\n"
    "#endif\n\n";

static const char loop_helpers[] =
    "#include <inttypes.h>\n"
    "#include <math.h>\n"
    "#include <stdlib.h>\n\n"
    "#define min(a, b) ((a) < (b) ? (a) : (b))\n"
    "#define max(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define floord(a, b) ((a) < 0 ? -(((b) - 1 - (a)) / (b)) : (a) / (b))\n\n";

/* copy.c, which is optimized, comes before these. */
static const char *const runtime_sources[] = {
    "npy.c",    "checkpoint.c", "system.c",    "boxes.c",      "ranks.c",
    "files.c",  "folder.c",     "transfer.c",  "boundaries.c", "windows.c",
    "worker.c", "pass.c",       "interrupt.c", "measure.c",    "main.c"};

/* Each header once, in place of its #include. */
static void append_runtime(GString *text, const char *name, GHashTable *included) {
  if (!g_hash_table_add(included, (char *)intern(name)))
    return;
  g_autofree char *path = g_strconcat("runtime/ooc/", name, NULL);
  g_auto(GStrv) lines = g_strsplit(embedded_text(path), "\n", -1);
  g_autoptr(GString) own = g_string_new(NULL);
  for (char **line = lines; *line; line++) {
    if (g_str_has_prefix(*line, "#include \""))
      append_runtime(text, g_strchomp(g_strdelimit(strchr(*line, '"') + 1, "\"", ' ')), included);
    else if (!g_str_equal(*line, "#pragma once"))
      g_string_append_printf(own, "%s\n", *line);
  }
  g_string_append(text, own->str);
}

static void append_quoted(GString *text, const char *string) {
  if (!string) {
    g_string_append(text, "NULL");
    return;
  }
  g_autofree char *escaped = g_strescape(string, NULL);
  g_autoptr(GString) quoted = g_string_new(escaped);
  g_string_replace(quoted, "?", "\\?", 0); /* or two would start a trigraph */
  g_string_append_printf(text, "\"%s\"", quoted->str);
}

static void append_numbers(GString *text, const long *numbers, int count) {
  for (int i = 0; i < MAX(1, count); i++)
    g_string_append_printf(text, "%s%ld", i ? ", " : "{", numbers[i]);
  g_string_append_c(text, '}');
}

static const char *truth(bool value) { return value ? "true" : "false"; }

static void append_layout(GString *text, const char *field, const Layout *layout) {
  g_string_append_printf(text, "     .%s = {'%c', %ld, %d, ", field, layout->kind,
                         layout->element_bytes, layout->rank);
  append_numbers(text, layout->shape, layout->rank);
  g_string_append_printf(text, ", %s},\n", truth(layout->is_fortran));
}

static void append_arrays(GString *text, const JobPlan *job) {
  g_string_append(text, "static JobArray arrays[] = {\n");
  for_each (DiskArray, array, job->problem->arrays) {
    g_string_append(text, "    {.name = ");
    append_quoted(text, array->name);
    g_string_append(text, ",\n");
    append_layout(text, "layout", &array->layout);
    append_layout(text, "stored", &array->stored);
    if (array->initial)
      g_string_append_printf(text, "     .initial = &(const %s){%s},\n",
                             array->variable->type->spelling, array->initial);
    g_string_append_printf(text, "     .turns_working_files = %s,\n     .is_result = %s},\n",
                           truth(job->platform.turns_working_files[array->index]),
                           truth(array->is_result));
  }
  g_string_append(text, "};\n\n");
}

static void append_window(GString *text, const Window *window, int rank) {
  g_string_append_printf(
      text,
      "         {.array = %d, .is_written = %s, .is_overwritten = %s, .buffers = "
      "%d, %s.extents = {\n",
      window->array, truth(window->is_written), truth(window->is_overwritten), window->buffers,
      window->mirrors_file ? ".mirrors_file = true, " : "");
  for (const Extent *extent = window->extents; extent < window->extents + rank; extent++) {
    g_string_append_printf(text,
                           "             {.axis = %d, .start = %ld, .step = %ld, .length = %ld, "
                           ".pitch = %ld, .skew = ",
                           extent->axis, extent->start, extent->step, extent->length,
                           extent->pitch);
    append_numbers(text, extent->skew, rank);
    g_string_append(text, "},\n");
  }
  g_string_append(text, "         }},\n");
}

static void append_stages(GString *text, const JobPlan *job) {
  g_string_append(text, "static const Stage stages[] = {\n");
  for_each (TiledGroup, tiled, job->stages) {
    const Stage *stage = &tiled->stage;
    g_string_append_printf(text,
                           "    {.compute = compute_%d,\n     .shares_passes = %s,\n"
                           "     .axis_count = %d,\n     .counts = ",
                           tiled_index + 1, truth(stage->shares_passes), stage->axis_count);
    append_numbers(text, stage->counts, stage->axis_count);
    g_string_append_printf(text,
                           ",\n     .tile_iterations = %g,\n     .window_count = %d,\n"
                           "     .windows = {\n",
                           stage->tile_iterations, stage->window_count);
    for_each (Footprint, footprint, tiled->group->footprints)
      append_window(text, &stage->windows[footprint_index], footprint->array->layout.rank);
    g_string_append(text, "     }},\n");
  }
  g_string_append(text, "};\n\n");
}

static void append_main(GString *text, const JobPlan *job, const RunOptions *options,
                        const char *fingerprint) {
  g_string_append(text, "int main(int count, char **words) {\n  (void)count;\n");
  for_each (DiskArray, array, job->problem->arrays) {
    if (!array->path)
      continue;
    g_string_append_printf(text, "  arrays[%d].path = ", array->index);
    append_quoted(text, array->path);
    g_string_append(text, ";\n");
  }
  g_string_append_printf(
      text, "  Job job = {.fingerprint = \"%s\",\n             .folder = ", fingerprint);
  append_quoted(text, options->folder);
  const Traffic *traffic = &job->total.traffic;
  g_string_append_printf(text,
                         ",\n             .checkpoint_seconds = %g,\n"
                         "             .spill_bytes = %.0f.,\n"
                         "             .predicted = {%.0f., %.0f., %.0f., %.0f., %.0f., %.0f.},\n"
                         "             .array_count = %u,\n             .stage_count = %u,\n"
                         "             .arrays = arrays,\n             .stages = stages};\n"
                         "  return job_main(&job, words);\n}\n",
                         options->checkpoint_seconds, job->total.spill_bytes, traffic->read_calls,
                         traffic->bytes_read, traffic->write_calls, traffic->bytes_written,
                         traffic->messages, traffic->message_bytes, job->problem->arrays->len,
                         job->stages->len);
}

static bool append_optimized(GString *text, const GString *kernels, char **flags,
                             const RunOptions *options, GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(error);
  g_autofree char *path = scratch ? scratch_path(scratch, "tiles.c") : NULL;
  if (!path || !file_write(path, kernels, error))
    return false;
  g_autoptr(GPtrArray) told = words_new();
  words_add(told, "-ffp-contract=off"); /* as the program is built, unless a later flag differs */
  words_add_all(told, flags);
  const OptimizeOptions how = {.reassociate = options->reassociates,
                               .compiler_flags = words_view(told)};
  g_autoptr(Optimized) optimized = optimize_file(path, &how, error);
  if (optimized)
    g_string_append(text, optimized->text->str);
  return optimized;
}

/* Macros and headers have been used up, and must not reach the run-time. */
GPtrArray *flags_for_program(char *const *compiler_words) {
  g_autoptr(CompilerLine) line = compiler_line_parse(compiler_words, NULL);
  GPtrArray *flags = words_new();
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    if (argument->role == ROLE_FLAG && argument->word[0] == '-' &&
        strchr("Ofmg", argument->word[1]))
      compiler_argument_append(argument, flags);
  }
  return flags;
}

GString *job_program(const JobPlan *job, const RunOptions *options, char **fingerprint,
                     GError **error) {
  const Problem *problem = job->problem;
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) kernels = g_string_new(NULL), tables = g_string_new(NULL);
  Coder coder = {.problem = problem,
                 .arena = arena,
                 .text = kernels,
                 .taken = arena_table(arena),
                 .names = arena_table(arena)};
  if (source_uses_name(problem->source, "_Complex_I"))
    g_string_append(kernels, "#include <complex.h>\n");
  g_string_append(kernels, loop_helpers);
  coder_put_kernels(&coder, job);
  if (coder.unprintable) {
    problem_refuse(problem, coder.unprintable, error,
                   "this needs a type that the generated program lacks; only numbers, and pointers "
                   "and fixed arrays of them, can be used");
    return NULL;
  }
  coder.text = tables;
  for_each (TiledGroup, tiled, job->stages)
    coder_put_entry(&coder, tiled, (int)tiled_index + 1);
  append_arrays(tables, job);
  append_stages(tables, job);

  g_autoptr(GPtrArray) flags = flags_for_program(problem->request->compiler_words);
  g_autofree char *flag_text = g_strjoinv(" ", words_view(flags));
  *fingerprint = g_compute_checksum_for_string(
      G_CHECKSUM_SHA256,
      arena_printf(arena, "%s%s%s %d", kernels->str, tables->str, flag_text, options->reassociates),
      -1);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, opening, problem->function->name, job->platform.ranks);
  const Dialect *dialect = &problem->source->dialect;
  if (dialect->contraction != CONTRACTION_WELCOME && !dialect->fast_math) {
    g_string_append(text, no_contraction);
    if (node_rounding(problem->function->body).has_pairs)
      g_string_append(text, no_vectors);
  }
  if (!append_optimized(text, kernels, words_view(flags), options, error))
    return NULL;
  g_string_append(text, "\n#undef min\n#undef max\n#undef floord\n\n");
  GHashTable *included = arena_table(arena);
  append_runtime(text, "copy.c", included);
  g_string_append(text, quick_to_build);
  for (size_t i = 0; i < G_N_ELEMENTS(runtime_sources); i++)
    append_runtime(text, runtime_sources[i], included);
  g_string_append(text, tables->str);
  append_main(text, job, options, *fingerprint);
  return g_steal_pointer(&text);
}
