/* Gives each type a form that can be named at the end of the file. A struct that has no name there
   is declared again with the same layout, and a pointer to rows whose length varies becomes one to
   their elements. */
#include "body/lowering.h"
#include "support/identifiers.h"
#include "support/intern.h"

const Type *element_of_rows(const Type *type) {
  for (type = type->element; type->kind == TYPE_ARRAY && type->varying;)
    type = type->element;
  return type;
}

static bool is_declared_in(const Function *function, const char *spelling) {
  g_autoptr(GPtrArray) words = text_identifiers(spelling);
  bool is_tag = false;
  for_each (const char, word, words) {
    if (g_hash_table_contains(is_tag ? function->local_tags : function->local_names, intern(word)))
      return true;
    is_tag = g_str_equal(word, "struct") || g_str_equal(word, "union") || g_str_equal(word, "enum");
  }
  return false;
}

static bool is_nameable(const Lowering *lowering, const Type *type) {
  for (const Frame *frame = lowering->frame; frame && type->spelling; frame = frame->caller)
    if (is_declared_in(frame->function, type->spelling))
      return false;
  return type->spelling;
}

static const Type *named_type(Lowering *lowering, const Type *type);

static long rounded_up(long bytes, long alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

/* False unless the members, declared plainly, lie where they do in the user's type. */
static bool name_members(Lowering *lowering, const Redeclaration *copy) {
  long end = 0, alignment = 1;
  for (guint i = 0; i < copy->members->len; i++) {
    Member *member = &g_array_index(copy->members, Member, i);
    const Type *type = member->type;
    if (member->is_bit_field || !member->name[0] || type->bytes <= 0 || type->alignment <= 0 ||
        member->offset != (copy->type.is_union ? 0 : rounded_up(end, type->alignment)))
      return false;
    end = MAX(end, member->offset + type->bytes);
    alignment = MAX(alignment, type->alignment);
    member->type = named_type(lowering, type);
    if (!member->type)
      return false;
  }
  return end && alignment == copy->type.alignment && rounded_up(end, alignment) == copy->type.bytes;
}

static const Type *redeclared(Lowering *lowering, const Type *record) {
  Body *body = lowering->body;
  const Source *source = body->source;
  Redeclaration *copy = g_hash_table_lookup(lowering->redeclarations, record->identity);
  if (copy)
    return &copy->type;
  const char *tag = arena_printf(body->arena, "lw_type_%u_%u", body->origin->start,
                                 g_hash_table_size(lowering->redeclarations));
  /* The output of `opt` may be built again, and nothing could then test the user's own layout. */
  if (source_uses_name(source, tag) || !source->is_preprocessed)
    return NULL;
  copy = arena_make(body->arena, Redeclaration);
  *copy = (Redeclaration){
      *record, tag,
      arena_keep(body->arena, source_members(source, record), (GDestroyNotify)g_array_unref)};
  copy->type.is_const = false;
  copy->type.spelling = copy->type.qualified =
      arena_printf(body->arena, "%s %s", record->is_union ? "union" : "struct", tag);
  g_hash_table_insert(lowering->redeclarations, (void *)record->identity, copy);
  if (!name_members(lowering, copy)) {
    lowering->has_odd_layout = true; /* others may already point to it */
    return NULL;
  }
  g_ptr_array_add(body->redeclarations, copy);
  return &copy->type;
}

/* NULL if it has no such form. */
static const Type *named_type(Lowering *lowering, const Type *type) {
  if (type->is_volatile || type->kind == TYPE_OTHER)
    return NULL;
  if (is_nameable(lowering, type))
    return type;
  if (type_is_arithmetic(type))
    return type_without_enum(type);
  if (type->kind == TYPE_RECORD)
    return lowering->has_odd_layout ? NULL : redeclared(lowering, type);
  const Type *element = type->length >= 0 ? named_type(lowering, type->element) : NULL;
  if (element && type->kind == TYPE_ARRAY)
    return type->length ? array_type(lowering->body, element, type->length) : NULL;
  return element ? pointer_type(lowering->body, element) : NULL;
}

const Type *lowered_type(Lowering *lowering, const Node *use, const Type *type) {
  if (type_is_arithmetic(type))
    return type_without_enum(type);
  if (type_is_indexable(type) && (type->length < 0 || type->element->varying))
    type = pointer_type(lowering->body, element_of_rows(type));
  type = named_type(lowering, type);
  if (!type)
    body_obstruct(lowering->body, use, "it uses a type that has no name outside its function");
  return type ? type : integer_type(4, true);
}

GArray *record_members(const Body *body, const Type *record) {
  for_each (Redeclaration, copy, body->redeclarations)
    if (record == &copy->type)
      return g_array_ref(copy->members);
  return source_members(body->source, record);
}

Node *with_named_type(Lowering *lowering, Node *value) {
  const Type *type = value->type;
  if (!type_is_indexable(type) || type->element->spelling || type->element->varying)
    return value;
  return make_cast(
      lowering->body,
      lowered_type(lowering, lowering->origin, pointer_type(lowering->body, type->element)), value);
}
