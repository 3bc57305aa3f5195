/* All proposals are tried at once, so a loop that nothing helps costs one trial. If that works,
   each is taken back in turn, the most intrusive first, and stays out if it is not missed. */
#include "explain/remedy.h"

#include "codegen/pairs.h"
#include "compiler/stand_in.h"
#include "driver/regions.h"
#include "explain/explain.h"
#include "explain/proposals.h"

typedef struct {
  const RemedyRequest *request;
  Arena *arena;
  const Node *loop; /* in the request's source, or NULL */
  GArray *lines;    /* unsigned: those of the loops that would do, best first */
  guint reached;    /* the index of the best line that the last good trial optimized */
  const char *outcome;
  int *trials_left;
  bool may_have_pairs;
} Finder;

typedef struct {
  const Source *source;
  unsigned line;
} Wanted;

static bool is_loop_at(const Node *node, const void *data) {
  const Wanted *wanted = data;
  return node_repeats(node) && node->file == wanted->source->file &&
         source_position(wanted->source, node->start).line == wanted->line;
}

static const Node *loop_at(const Source *source, const char *name, unsigned line) {
  for_each (Function, function, source->functions)
    if (g_str_equal(function->name, name))
      return node_find(function->body, is_loop_at, &(Wanted){source, line});
  return NULL;
}

static GPtrArray *edits_of(Finder *finder, const GPtrArray *proposals) {
  GPtrArray *edits = arena_list(finder->arena);
  for_each (Proposal, proposal, proposals)
    if (proposal->edits)
      g_ptr_array_extend(edits, proposal->edits, NULL, NULL);
  edits_settle(edits);
  return edits;
}

static Source *read_edited(Arena *arena, const RemedyRequest *request, const GString *text,
                           GPtrArray *flags) {
  if (!request->invocation) {
    Source *source = source_read_text(request->source->path, text, words_view(flags), NULL);
    return source ? arena_keep(arena, source, (GDestroyNotify)source_free) : NULL;
  }
  Invocation invocation = *request->invocation;
  g_autoptr(GPtrArray) words = words_new();
  compiler_line_select(invocation.line, ROLE_ANY & ~ROLE_FLAG, words);
  words_add_all(words, words_view(flags));
  g_autoptr(CompilerLine) line = compiler_line_parse(words_view(words), NULL);
  g_autoptr(GPtrArray) unused = words_new();
  g_autofree char *path = text ? stand_in_write(invocation.scratch, invocation.source, text, line,
                                                &(CompilerTraits){0}, unused, NULL)
                               : g_strdup(invocation.source);
  invocation.line = line;
  return path ? source_read_as_compiled(arena, &invocation, path, words_view(flags), NULL) : NULL;
}

static const Region *region_over(const Source *source, const GPtrArray *regions, unsigned line) {
  for_each (Region, region, regions)
    if (region->patch && source_locate(source, region->first).line <= line &&
        line <= source_locate(source, region->last).end_line)
      return region;
  return NULL;
}

/* Whether they get a loop optimized that is as good as the best so far. */
static bool try_proposals(Finder *finder, const GPtrArray *proposals) {
  const RemedyRequest *request = finder->request;
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GPtrArray) flags = words_new();
  OptimizeOptions options = *request->options;
  bool has_profile = false;
  words_add_all(flags, options.compiler_flags);
  for_each (Proposal, proposal, proposals) {
    WORDS_ADD(flags, proposal->flag);
    options.reassociate |= proposal->reassociates;
    has_profile |= proposal->gives_profile;
  }
  options.compiler_flags = words_view(flags);
  char *functions[] = {(char *)request->function, NULL};
  options.functions = functions;
  const GPtrArray *edits = edits_of(finder, proposals);
  g_autoptr(GString) text =
      edits->len || !request->invocation ? edits_applied(request->source, edits) : NULL;
  --*finder->trials_left;
  Source *source = read_edited(arena, request, text, flags);
  if (source && has_profile)
    source->spares_build = false;
  g_autoptr(Optimized) optimized = source ? optimize_source(source, &options, NULL) : NULL;
  for (guint i = 0; optimized && i <= finder->reached; i++) {
    unsigned line = g_array_index(finder->lines, unsigned, i);
    const Node *loop = edits->len ? loop_at(request->source, request->function, line) : NULL;
    const Region *region =
        region_over(source, optimized->regions,
                    loop ? edits_moved_line(request->source, edits, loop->start) : line);
    if (region) {
      finder->reached = i;
      finder->may_have_pairs = source->dialect.fuses_pairs && source_may_have_pairs(source);
      finder->outcome = arena_printf(finder->arena, "%s", region->outcome);
      return true;
    }
  }
  return false;
}

static Proposal *propose_flag(Finder *finder, GPtrArray *proposals, const char *flag,
                              const char *action) {
  Proposal *proposal = arena_make(finder->arena, Proposal);
  *proposal = (Proposal){action, NULL, flag, .reassociates = false};
  g_ptr_array_add(proposals, proposal);
  return proposal;
}

static void propose_contraction(Finder *finder, GPtrArray *proposals) {
  propose_flag(finder, proposals, "-ffp-contract=fast",
               "build with `-ffp-contract=fast`, if its products may be rounded otherwise")
      ->rounds_otherwise = true;
}

static bool is_floating_update(const Node *node, const void *data G_GNUC_UNUSED) {
  return (node->kind == NODE_ASSIGN &&
          (node->type->kind == TYPE_FLOATING || node->type->kind == TYPE_COMPLEX)) ||
         (node->kind == NODE_CALL && !node->function->is_library);
}

static GPtrArray *all_proposals(Finder *finder) {
  const RemedyRequest *request = finder->request;
  GPtrArray *proposals = arena_list(finder->arena);
  g_autoptr(CompilerLine) line = compiler_line_parse(request->options->compiler_flags, NULL);
  bool may_round = !finder->loop || node_find(finder->loop, is_floating_update, NULL);
  if (request->is_hot)
    propose_flag(finder, proposals, NULL,
                 "save this profile with `-o`, and build with `loopwright cc --profile`")
        ->gives_profile = true;
  if (request->invocation && may_round && !compiler_line_value(line, "-ffp-contract="))
    propose_flag(finder, proposals, "-ffp-contract=off", "build with `-ffp-contract=off`");
  if (compiler_line_find(line, "^-f(pic|PIC)$"))
    propose_flag(finder, proposals, "-fno-semantic-interposition",
                 "build with `-fno-semantic-interposition`, if no other library replaces this "
                 "one's functions");
  if (finder->loop)
    propose_edits(finder->arena, request->source, finder->loop, proposals);
  if (may_round && request->invocation &&
      g_strcmp0(compiler_line_value(line, "-ffp-contract="), "fast") != 0)
    propose_contraction(finder, proposals);
  if (may_round && !request->options->reassociate) {
    Proposal *sums = propose_flag(finder, proposals, NULL,
                                  "give `--reassociate`, if its sums may be rounded otherwise");
    sums->reassociates = sums->rounds_otherwise = true;
  }
  return proposals;
}

static json_t *remedy_json(Finder *finder, const GPtrArray *proposals) {
  const RemedyRequest *request = finder->request;
  unsigned line = g_array_index(finder->lines, unsigned, finder->reached);
  g_autoptr(GString) advice = g_string_new(NULL);
  for_each (Proposal, proposal, proposals)
    g_string_append_printf(advice, "%s%s", proposal_index ? "; and " : "", proposal->action);
  if (finder->reached)
    g_string_append_printf(advice, ". The loop at line %u then gets: %s", line, finder->outcome);
  else
    g_string_append_printf(advice, ". It then gets: %s", finder->outcome);
  const GPtrArray *edits = edits_of(finder, proposals);
  return json_pack(
      "{so so so si}", "advice", json_from_text(advice->str), "edit",
      json_from_owned_text(edits->len ? edits_diff(request->source, edits, request->path) : NULL),
      "changes", edits->len ? edits_json(request->source, edits) : json_null(), "line", line);
}

json_t *remedy_find(const RemedyRequest *request, int *trials_left) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(unsigned));
  g_array_append_vals(g_array_append_vals(lines, &request->line, 1), request->inner_lines->data,
                      request->inner_lines->len);
  Finder finder = {request,
                   arena,
                   request->source ? loop_at(request->source, request->function, request->line)
                                   : NULL,
                   lines,
                   lines->len - 1,
                   .trials_left = trials_left};
  GPtrArray *proposals = all_proposals(&finder);
  if (!proposals->len || *trials_left <= 0 || !try_proposals(&finder, proposals))
    return NULL;
  /* Other rounding is worth asking for only if nothing else gets any of the loops optimized. */
  for (guint i = proposals->len; i-- > 0;) {
    Proposal *proposal = g_ptr_array_steal_index(proposals, i);
    guint reached = finder.reached;
    finder.reached = proposal->rounds_otherwise ? lines->len - 1 : reached;
    if (try_proposals(&finder, proposals))
      continue;
    finder.reached = reached;
    g_ptr_array_insert(proposals, (int)i, proposal);
  }
  /* The trials lack only the build's comparison of what gcc fuses. */
  if (!proposals->len && finder.may_have_pairs)
    propose_contraction(&finder, proposals);
  return proposals->len ? remedy_json(&finder, proposals) : NULL;
}
