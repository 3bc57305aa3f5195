/* Describes a function's arguments, globals and result as a table of parts, and writes its call. */
#include "measure/driver_text.h"

#include "support/embedded.h"
#include "support/spelling.h"
#include "support/words.h"

#include <math.h>

/* The runtime reserves a wide range of addresses for each pointer. */
enum { MOST_POINTERS = 500 };

typedef struct Part Part;
struct Part {
  const char *name;
  const Part *parent;
  int index;
  const char *kind; /* a LoopwrightKind, without its prefix */
  const Type *type; /* of one element */
  long offset, width, count;
  const Variable *global;
  bool is_needed;
  const char *value; /* the initializers of lw_integer and lw_real, if the user gave one */
};

typedef struct {
  Arena *arena;
  const Source *source;
  /* What the function, and those that it calls, do: */
  GPtrArray *functions, *globals;
  GHashTable *read;    /* the names of globals, and of members of lone records, that are read */
  GHashTable *indexed; /* the spellings of the records that there are arrays of */
  GPtrArray *parts;
  int pointers;
} Description;

static const Type *innermost_element(const Type *type) {
  while (type->kind == TYPE_ARRAY)
    type = type->element;
  return type;
}

static bool add_new(GPtrArray *list, void *item) {
  bool is_new = !g_ptr_array_find(list, item, NULL);
  if (is_new)
    g_ptr_array_add(list, item);
  return is_new;
}

static bool is_subscripted(const Node *place) {
  while (place->kind == NODE_MEMBER)
    place = place->children[0];
  return place->kind == NODE_INDEX;
}

static void survey(Description *description, const Node *node) {
  if (!node)
    return;
  const Node *parent = node->parent;
  bool is_read = !(parent && parent->kind == NODE_ASSIGN && !parent->op && !node->position);
  Variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
  if (variable && !variable->owner && !variable->is_library &&
      !innermost_element(variable->type)->is_const) {
    add_new(description->globals, variable);
    if (is_read)
      g_hash_table_add(description->read, (char *)variable->name);
  }
  if (node->kind == NODE_MEMBER && is_read && !is_subscripted(node))
    g_hash_table_add(description->read, (char *)node->text);
  bool moves_pointer = node->op && node->type && node->type->kind == TYPE_POINTER;
  const Type *indexed = moves_pointer              ? node->type->element
                        : node->kind == NODE_INDEX ? node->type
                                                   : NULL;
  if (indexed && innermost_element(indexed)->spelling)
    g_hash_table_add(description->indexed, (char *)innermost_element(indexed)->spelling);
  if (node->kind == NODE_CALL && add_new(description->functions, node->function))
    survey(description, node->function->body);
  for (int i = 0; i < node->child_count; i++)
    survey(description, node->children[i]);
}

static Part *add_part(Description *description, Part model) {
  Part *part = arena_make(description->arena, Part);
  *part = model;
  part->index = (int)description->parts->len;
  g_ptr_array_add(description->parts, part);
  return part;
}

/* A function, or a pointer to one. */
static bool is_code(const Type *type) {
  type = type->kind == TYPE_POINTER ? type->element : type;
  return type->kind == TYPE_OTHER && type->bytes <= 1 && g_strcmp0(type->spelling, "void") != 0;
}

/* As `next` does in a list. */
static bool points_back(const Type *type, const Part *record) {
  while (type_is_indexable(type))
    type = type->element;
  while (record && !type_equal(record->type, type))
    record = record->parent;
  return record;
}

static Part *describe(Description *description, Part model);

static void add_padding(Description *description, const Part *record, long from, long to) {
  if (from < to)
    add_part(description, (Part){record->name, record, .kind = "PADDING", .offset = from,
                                 .width = to - from, .count = 1});
}

/* What is not described stays zero, and is compared with the rest of the record. */
static void describe_members(Description *description, const Part *record) {
  g_autoptr(GArray) members = source_members(description->source, record->type);
  long end = 0;
  for (guint i = 0; i < members->len; i++) {
    const Member *member = &g_array_index(members, Member, i);
    add_padding(description, record, end, member->offset);
    end = member->offset + member->bytes;
    if (member->is_bit_field || !member->bytes || is_code(member->type) ||
        points_back(member->type, record))
      continue;
    const char *name = arena_printf(description->arena, "%s%s%s", record->name,
                                    *member->name ? "." : "", member->name);
    describe(description,
             (Part){name, record, .type = member->type, .offset = member->offset, .count = 1,
                    .is_needed = g_hash_table_contains(description->read, member->name)});
  }
  add_padding(description, record, end, record->width);
}

static void describe_target(Description *description, const Part *pointer) {
  if (++description->pointers > MOST_POINTERS)
    return;
  int pointers = description->pointers;
  bool is_row = pointer->count != 1;
  const char *name = arena_printf(description->arena, is_row ? "%s[]" : "%s", pointer->name);
  Part *target = describe(description, (Part){name, pointer, .type = pointer->type->element});
  /* Sizes are found in whole pages, and a page of these would have many times the arrays. */
  const char *spelling = target->type->spelling;
  if (target->type->kind == TYPE_RECORD && description->pointers > pointers && spelling &&
      !g_hash_table_contains(description->indexed, spelling))
    target->count = 1;
}

static Part *describe(Description *description, Part model) {
  for (; model.type->kind == TYPE_ARRAY; model.type = model.type->element)
    model.count *= MAX(model.type->length, 0);
  const Type *type = model.type;
  model.is_needed &= model.count == 1 && (type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL);
  model.width = type->bytes;
  Part *part = add_part(description, model);
  if (type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL) {
    part->kind = type->kind == TYPE_BOOL ? "BOOL" : "INTEGER";
  } else if (type->kind == TYPE_POINTER) {
    part->kind = "POINTER";
    describe_target(description, part);
  } else if (type->kind == TYPE_RECORD && !type->is_union && type->bytes > 0) {
    part->kind = "RECORD";
    describe_members(description, part);
  } else {
    /* Complex numbers are pairs, and all else is bytes. */
    bool is_real = type->kind == TYPE_FLOATING ||
                   (type->kind == TYPE_COMPLEX && type->bytes >= 2 * (long)sizeof(float));
    part->kind = is_real ? "REAL" : "INTEGER";
    part->width = !is_real ? 1 : type->kind == TYPE_COMPLEX ? type->bytes / 2 : type->bytes;
    part->count *= MAX(type->bytes, 1) / part->width;
  }
  return part;
}

static bool describe_arguments(Description *description, const Function *function, GString *call,
                               GError **error) {
  for_each (Variable, parameter, function->parameters) {
    const Type *type = parameter->type;
    const char *spelling = type->kind == TYPE_POINTER ? "void *" : type->spelling;
    if (is_code(type) || !spelling)
      return fail(error, ERROR_INPUT,
                  "no value can be made up for the argument `%s`; call %s from a function of your "
                  "own, and name that one",
                  parameter->name, function->name);
    const Part *part =
        describe(description, (Part){parameter->name, .type = type, .count = 1, .is_needed = true});
    g_string_append_printf(call, "%s*(%s *)lw_at[%d]", parameter_index ? ", " : "", spelling,
                           part->index);
  }
  return true;
}

static bool describe_globals(Description *description, GError **error) {
  for_each (Variable, global, description->globals) {
    if (global->type->bytes <= 0)
      return fail(error, ERROR_INPUT, "%s does not say how large `%s` is",
                  description->source->path, global->name);
    if (!is_code(innermost_element(global->type)))
      describe(description,
               (Part){global->name, .type = global->type, .count = 1, .global = global,
                      .is_needed = g_hash_table_contains(description->read, global->name)});
  }
  return true;
}

static bool set_value(Arena *arena, Part *part, const char *text, GError **error) {
  const Type *type = part->type;
  if (type->kind == TYPE_FLOATING) {
    char *end;
    double real = g_ascii_strtod(text, &end);
    part->value = arena_printf(arena, "0, %a", real);
    return (*text && !*end && isfinite(real)) ||
           fail(error, ERROR_USAGE, "--param %s takes a number, not '%s'", part->name, text);
  }
  long bits = type->kind == TYPE_BOOL ? 1 : type->bytes * CHAR_BIT - type->is_signed;
  gint64 most = bits >= 63 ? G_MAXINT64 : (1L << bits) - 1, least = type->is_signed ? -most - 1 : 0;
  gint64 integer;
  if (!g_ascii_string_to_signed(text, 10, least, most, &integer, NULL))
    return fail(error, ERROR_USAGE, "--param %s takes an integer from %ld to %ld, not '%s'",
                part->name, least, most, text);
  part->value = arena_printf(arena, "%luULL, 0", (gulong)integer);
  return true;
}

static bool give_parameter(Description *description, const char *parameter, GError **error) {
  const char *equals = strchr(parameter, '=');
  if (!equals)
    return fail(error, ERROR_USAGE, "--param takes NAME=VALUE, not '%s'", parameter);
  g_autoptr(GString) name = g_string_new_len(parameter, equals - parameter);
  g_string_replace(name, "->", ".", 0);
  g_autoptr(GPtrArray) others = words_new();
  bool is_known = false;
  for_each (Part, part, description->parts) {
    if (!part->type || !type_is_arithmetic(part->type) || part->type->kind == TYPE_COMPLEX)
      continue;
    if (!g_str_equal(part->name, name->str))
      words_add(others, part->name);
    else if (!(is_known = set_value(description->arena, part, equals + 1, error)))
      return false;
  }
  if (is_known)
    return true;
  const char *nearest = spelling_nearest(name->str, (const char *const *)words_view(others));
  const char *hint =
      nearest ? arena_printf(description->arena, "did you mean '%s'?", nearest)
              : arena_printf(description->arena, "a macro is set by '-- -D%s'", parameter);
  return fail(error, ERROR_USAGE, "--param: '%s' is no number that the function is given; %s",
              name->str, hint);
}

static void append_table(GString *text, const GPtrArray *parts) {
  g_string_append(text, "  const LoopwrightPart lw_parts[] = {\n");
  for_each (Part, part, parts)
    g_string_append_printf(
        text, "    {\"%s\", %d, LOOPWRIGHT_%s, %ld, %ld, %ld, (void *)%s%s, %d, %d, %s},\n",
        part->name, part->parent ? part->parent->index : -1, part->kind, part->offset, part->width,
        part->count, part->global ? "&" : "0", part->global ? part->global->name : "",
        part->is_needed, part->value != NULL, part->value ? part->value : "0, 0");
  g_string_append(text, "    {0}};\n");
}

/* The function is called through a volatile pointer, so that it is compiled as for any caller.
   `extern` makes the compiler emit one that is declared inline. */
static GString *write_text(const Description *description, const Function *function,
                           const GString *arguments, const Part *result) {
  GString *text = g_string_new("\n\n#line 1 \"<driver>\"\n");
  g_string_append_printf(text,
                         "%s\nextern __typeof__(%s) %s;\n"
                         "__attribute__((used)) int __wrap_main(int lw_count, char **lw_words) {\n"
                         "  __typeof__(%s) *volatile lw_function = %s;\n",
                         embedded_text("runtime/driver.h"), function->name, function->name,
                         function->name, function->name);
  append_table(text, description->parts);
  g_string_append_printf(text,
                         "  void **lw_at = loopwright_prepare(lw_parts, %u, lw_words);\n"
                         "  loopwright_start();\n"
                         "  %slw_function(%s);\n"
                         "  loopwright_stop();\n",
                         description->parts->len, result ? "__auto_type lw_result = " : "",
                         arguments->str);
  if (result)
    g_string_append_printf(text, "  __builtin_memcpy(lw_at[%d], &lw_result, sizeof lw_result);\n",
                           result->index);
  return g_string_append(text, "  loopwright_finish();\n  return 0;\n}\n");
}

static GHashTable *name_set(Arena *arena) {
  return arena_keep(arena, g_hash_table_new(g_str_hash, g_str_equal),
                    (GDestroyNotify)g_hash_table_unref);
}

GString *driver_text(const Source *source, const Function *function, char *const *parameters,
                     GError **error) {
  g_autoptr(Arena) arena = arena_new();
  Description description = {.arena = arena,
                             .source = source,
                             .functions = arena_list(arena),
                             .globals = arena_list(arena),
                             .read = name_set(arena),
                             .indexed = name_set(arena),
                             .parts = arena_list(arena)};
  survey(&description, function->body);
  g_autoptr(GString) arguments = g_string_new(NULL);
  if (!describe_arguments(&description, function, arguments, error) ||
      !describe_globals(&description, error))
    return NULL;
  for (; parameters && *parameters; parameters++)
    if (!give_parameter(&description, *parameters, error))
      return NULL;
  g_hash_table_remove_all(description.read); /* nothing in the result needs a value */
  const Part *result =
      g_strcmp0(function->result->spelling, "void") == 0
          ? NULL
          : describe(&description, (Part){"the result", .type = function->result, .count = 1});
  if (description.pointers <= MOST_POINTERS)
    return write_text(&description, function, arguments, result);
  fail(error, ERROR_INPUT, "the data of %s has more than the limit of %d different pointers",
       function->name, MOST_POINTERS);
  return NULL;
}
