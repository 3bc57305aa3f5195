/* Takes one source from the compiler's preprocessor to its optimized text. */
#include "codegen/patch.h"
#include "compiler/standard.h"
#include "launcher/guide.h"
#include "launcher/launch.h"
#include "launcher/loader.h"
#include "launcher/runtime.h"

#include <glib/gstdio.h>

void note_as_written(const Launch *launch, GString *notes, const char *source, const char *reason) {
  if (launch->how.verbosity == VERBOSITY_QUIET)
    return;
  g_autofree char *text = g_strchomp(g_strdup(reason));
  if (launch->how.verbosity < VERBOSITY_SUMMARIES)
    g_strdelimit(text, "\n", '\0');
  g_string_append_printf(notes, "loopwright: %s is compiled as written: %s\n", source,
                         message_body(text));
}

static void forget_loops(Unit *unit) {
  if (unit->optimized)
    g_string_free(g_steal_pointer(&unit->optimized), TRUE);
  g_clear_pointer(&unit->extended, preprocessed_free);
  g_clear_pointer(&unit->loops, json_decref);
  g_clear_pointer(&unit->left_because, g_free);
  unit->uses_imports = unit->adds_openmp = false;
  unit->outcome.is_changed = unit->outcome.lacks_threads = false;
}

void unit_leave(const Launch *launch, Unit *unit, const char *reason) {
  forget_loops(unit);
  note_as_written(launch, unit->outcome.notes, unit->source, reason);
  unit->left_because = g_strdup(reason);
}

void unit_record(const Launch *launch, const Unit *unit, const char *output) {
  record_attach(&(Compilation){words_view(launch->compiler), launch->line,
                               launch->options.reassociate, unit->source, unit->loops,
                               unit->left_because, unit->outcome.lacks_threads},
                output);
}

static char *output_for(const Launch *launch, const char *source) {
  if (!launch->links && compiler_line_output(launch->line))
    return g_strdup(compiler_line_output(launch->line));
  char *name = compiler_output_name(source, compiler_line_has(launch->line, "-S") ? "s" : "o");
  if (!launch->links)
    return name;
  g_autofree char *number = g_strdup_printf("%u", launch->units->len), *own = name;
  g_autofree char *folder = scratch_path(launch->scratch, number);
  g_mkdir(folder, S_IRWXU);
  return g_build_filename(folder, own, NULL);
}

static gint64 time_of_change(const char *path) {
  GStatBuf status;
  return g_stat(path, &status) == 0
             ? status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000
             : 0;
}

bool unit_is_current(const Unit *unit) {
  g_autoptr(GPtrArray) paths = words_new();
  words_add(paths, unit->source);
  if (unit->preprocessed)
    preprocessed_add_inputs(unit->preprocessed, paths);
  for_each (const char, path, paths) {
    gint64 changed = time_of_change(path);
    /* A line marker may name the folder, in which outputs appear. */
    if (changed > unit->started && !g_str_has_suffix(path, "/"))
      return false;
  }
  return time_of_change(unit->output) != unit->output_changed;
}

Unit *unit_new(const Launch *launch, const char *source) {
  Unit *unit = g_new(Unit, 1);
  *unit = (Unit){.source = source,
                 .output = output_for(launch, source),
                 .siblings = words_new(),
                 .outcome = {.messages = g_string_new(NULL), .notes = g_string_new(NULL)}};
  unit->started = g_get_real_time();
  unit->output_changed = time_of_change(unit->output);
  g_autoptr(GError) reason = NULL;
  unit->preprocessed = preprocessed_new(words_view(launch->compiler), launch->line, source,
                                        launch->scratch, &reason);
  if (!unit->preprocessed)
    unit_leave(launch, unit, reason->message);
  else if (!launch->options.reassociate)
    unit->pairs = pairs_new(unit->preprocessed, launch->line, launch->scratch);
  return unit;
}

void unit_free(Unit *unit) {
  forget_loops(unit);
  g_clear_pointer(&unit->outline, outline_free);
  g_clear_pointer(&unit->preprocessed, preprocessed_free);
  pairs_free(unit->pairs);
  g_ptr_array_unref(unit->siblings);
  g_string_free(unit->outcome.messages, TRUE);
  g_string_free(unit->outcome.notes, TRUE);
  g_free(unit->outcome.fusing_at);
  g_free(unit->output);
  g_free(unit);
}

static Source *read_source(const Launch *launch, Unit *unit, bool may_import, GError **error) {
  char **flags = words_view(launch->flags);
  if (may_import && unit->outline) {
    g_autoptr(Siblings) siblings = siblings_new(&(Invocation){
        words_view(launch->compiler), launch->line, unit->source, NULL, launch->scratch});
    unit->extended = imports_add(unit->outline, siblings);
    siblings_add_inputs(siblings, unit->siblings);
  }
  g_autoptr(GError) cause = NULL;
  Source *source =
      unit->extended ? source_read_preprocessed(unit->source, unit->extended, flags, &cause) : NULL;
  if (source)
    return source;
  if (cause && launch->how.verbosity == VERBOSITY_SUMMARIES)
    g_string_append_printf(unit->outcome.notes, "loopwright: %s does not see other files: %s\n",
                           unit->source, cause->message);
  g_clear_pointer(&unit->extended, preprocessed_free);
  return source_read_preprocessed(unit->source, unit->preprocessed, flags, error);
}

/* Gives threads to a build that has no OpenMP, whose own pragmas stay asleep. */
static void arrange_threads(const Launch *launch, Unit *unit, bool is_prebuilt) {
  Preprocessed *text = unit_text(unit);
  if (launch->how.one_thread)
    g_string_append(text->settings, "#undef _OPENMP\n");
  else if (text->traits.openmp)
    runtime_mark(unit->optimized);
  else if ((unit->adds_openmp = loader_suits(launch->line, text)))
    loader_add(text, unit->optimized, is_prebuilt);
  else
    unit->outcome.lacks_threads = true;
}

/* A script that no longer fits its file is passed over. */
static Optimized *optimize_guided(const Launch *launch, Unit *unit, const Source *source,
                                  GError **error) {
  if (launch->how.profile)
    profile_mark_loops(launch->how.profile, source);
  g_autoptr(GPtrArray) scripts = scripts_for_source(launch->options.scripts, unit->source);
  g_autoptr(GError) refusal = NULL;
  OptimizeOptions options = launch->options;
  options.scripts = scripts;
  options.optimizes_rest = true;
  Optimized *optimized = scripts ? optimize_source(source, &options, &refusal) : NULL;
  if (refusal)
    g_string_append_printf(unit->outcome.notes,
                           "%s\nloopwright: %s is optimized without its script\n",
                           g_strchomp(refusal->message), unit->source);
  options.scripts = NULL;
  return optimized ? optimized : optimize_source(source, &options, error);
}

static bool optimize(const Launch *launch, Unit *unit, bool may_import, GError **error) {
  CompilerTraits *traits = &unit->preprocessed->traits;
  Outcome *outcome = &unit->outcome;
  if (!preprocessed_matches(unit->preprocessed, "\\b(for\\b|while\\b(?! *\\( *0 *\\)))"))
    return true;
  if (launch->how.profile && !profile_concerns(launch->how.profile, unit->preprocessed)) {
    unit->left_because = g_strdup("none of its loops took time in the profile");
    return true;
  }
  const char *refusal = launch->options.reassociate ? NULL : fusing_at_link(traits, launch->line);
  if (refusal)
    return fail(error, ERROR_INPUT, "%s", refusal);
  if (compiler_line_find(launch->line, "^-f(pack-struct|sso-struct)"))
    return fail(error, ERROR_INPUT, "a flag changes how all structs are stored");
  if (!compiler_find_fusing(words_view(launch->compiler), launch->line, traits, error))
    return false;
  g_autoptr(Source) source = read_source(launch, unit, may_import, error);
  if (!source)
    return false;
  if (!launch->has_run && pairs_are_likely(unit->pairs, source) &&
      unit_await_original(launch, unit))
    pairs_study_bare(unit->pairs); /* or the loops near them would be planned in vain */
  pairs_mark(unit->pairs, source);
  source->has_cheap_teams = !launch->how.one_thread && !traits->openmp &&
                            loader_suits(launch->line, unit_text(unit)) &&
                            prebuilt_suits(launch->line, unit->outline);
  g_autoptr(Optimized) optimized = optimize_guided(launch, unit, source, error);
  if (!optimized)
    return false;
  if (optimized->regions_changed && flags_predate_c99(words_view(launch->flags)))
    return fail(error, ERROR_INPUT, ADVICE_FOR_C89);
  unit->loops = record_loops(source, optimized->regions);
  if (launch->how.verbosity == VERBOSITY_SUMMARIES) {
    g_autofree char *summary = imports_plain_names(optimized->summary->str);
    g_string_append(outcome->notes, summary);
    if (source->unreadable && optimized->regions_changed)
      note_as_written(launch, outcome->notes, "a function", source->unreadable);
  }
  if (!outcome->fusing_at)
    outcome->fusing_at = g_steal_pointer(&optimized->fusing_at);
  if (!optimized->regions_changed)
    return !source->unreadable || fail(error, ERROR_INPUT, "%s", source->unreadable);
  outcome->is_changed = true;
  unit->optimized = g_string_new_len(optimized->text->str, (gssize)optimized->text->len);
  for_each (Import, import, unit_text(unit)->imports)
    for_each (Patch, patch, optimized->patches)
      unit->uses_imports |=
          import->guard && g_hash_table_contains(patch->symbols, import->guard_name);
  if (optimized->regions_threaded)
    arrange_threads(launch, unit, source->has_cheap_teams);
  return true;
}

void unit_optimize(const Launch *launch, Unit *unit, bool may_import) {
  if (!unit->preprocessed)
    return;
  forget_loops(unit);
  g_string_truncate(unit->outcome.notes, 0);
  /* Only an object with machine code has a symbol table to edit, and unused copies must vanish. */
  if (!unit->outline &&
      !compiler_line_find(launch->line,
                          "^-(S|emit-llvm|flto(=.*)?|fkeep-(inline|static)-.*|femit-all-decls)$"))
    unit->outline = outline_new(unit->preprocessed);
  g_autoptr(GError) reason = NULL;
  if (!optimize(launch, unit, may_import, &reason))
    unit_leave(launch, unit, reason->message);
}
