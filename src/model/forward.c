/* Puts the value of a scalar temporary into the one update that reads it, so that
   `d = x[i][k] - y[j][k]; sum += d * d;` is seen as the single matmul that it is. */
#include "model/builder.h"

enum { SMALLEST_MATMUL_DEPTH = 2 };

static isl_pw_aff *with_more_loops(isl_pw_aff *function, void *count) {
  return isl_pw_aff_add_dims(function, isl_dim_in, *(int *)count);
}

/* The value is the same wherever it is computed if nothing that it reads is ever written. */
static const Statement *sole_definition(const Array *temporary) {
  const Statement *definition = NULL;
  for_each (Access, access, temporary->accesses) {
    if (access->is_write && definition)
      return NULL;
    if (access->is_write)
      definition = access->statement;
  }
  if (!definition || !statement_target(definition) || definition->node->op != OP_NONE ||
      definition->has_calls || definition->depth != temporary->private_depth)
    return NULL;
  for_each (Access, access, definition->accesses)
    if (!access->is_write && (access->array->is_written || !access->index))
      return NULL;
  return definition;
}

static Statement *sole_reader(const Array *temporary) {
  Statement *reader = NULL;
  for_each (Access, access, temporary->accesses) {
    if (!access->is_write && reader && reader != access->statement)
      return NULL;
    if (!access->is_write)
      reader = access->statement;
  }
  const Access *target = reader ? statement_target(reader) : NULL;
  return target && reader->depth >= SMALLEST_MATMUL_DEPTH && target->update != UPDATE_NONE ? reader
                                                                                           : NULL;
}

static void adopt(Builder *builder, Statement *reader, const Statement *definition) {
  int more = reader->depth - definition->depth;
  for_each (Access, access, definition->accesses) {
    if (access->is_write)
      continue;
    access->statement = reader;
    access->place = value_map(builder, (Value){NULL, access->place}, with_more_loops, &more).place;
    /* A read under ?:, && or || keeps its condition. */
    isl_set *reached = isl_set_add_dims(isl_set_copy(access->domain), isl_dim_set, more);
    access->domain = proven(isl_set_is_subset(reader->domain, reached))
                         ? reader->domain
                         : keep_set(builder, isl_set_intersect(isl_set_copy(reached),
                                                               isl_set_copy(reader->domain)));
    isl_set_free(reached);
    isl_map *relation = isl_map_add_dims(isl_map_copy(access->relation), isl_dim_in, more);
    access->relation = arena_own(builder->arena, isl_map,
                                 isl_map_intersect_domain(relation, isl_set_copy(reader->domain)));
    access->index = arena_own(
        builder->arena, isl_multi_pw_aff,
        isl_multi_pw_aff_add_dims(isl_multi_pw_aff_copy(access->index), isl_dim_in, more));
    g_ptr_array_add(reader->accesses, access);
  }
  GHashTableIter iterator;
  void *node, *entry;
  g_hash_table_iter_init(&iterator, definition->bindings);
  while (g_hash_table_iter_next(&iterator, &node, &entry)) {
    Binding *binding = entry;
    binding->value = value_map(builder, binding->value, with_more_loops, &more);
    g_hash_table_insert(reader->bindings, node, binding);
  }
}

static void forward(Builder *builder, Array *temporary) {
  const Statement *definition = sole_definition(temporary);
  Statement *reader = sole_reader(temporary);
  if (!definition || !reader || definition->index > reader->index)
    return;
  adopt(builder, reader, definition);
  for_each (Access, access, temporary->accesses) {
    if (access->is_write)
      continue;
    Binding *binding = g_hash_table_lookup(reader->bindings, access->node);
    *binding = (Binding){.replacement = definition->node->children[1]};
    g_ptr_array_remove(reader->accesses, access);
  }
  g_ptr_array_set_size(temporary->accesses, 0);
  g_ptr_array_remove(builder->scop->statements, (void *)definition);
}

void forward_temporaries(Builder *builder) {
  Scop *scop = builder->scop;
  for_each (Array, array, scop->arrays)
    if (array->is_temporary && !array->dimensions->len)
      forward(builder, array);
  for_each (Statement, statement, scop->statements)
    statement->index = (int)statement_index;
}
