/* Gives each thread or lane of a loop its own share of the associative updates that it carries. */
#include "transform/accumulators.h"
#include "codegen/generator.h"
#include "transform/verify.h"

static const char *const OPERATORS[] = {
    [UPDATE_SUM] = "+",   [UPDATE_PRODUCT] = "*", [UPDATE_AND] = "&",
    [UPDATE_OR] = "|",    [UPDATE_XOR] = "^",     [UPDATE_MIN] = "min",
    [UPDATE_MAX] = "max", [UPDATE_NORM] = "max",  [UPDATE_LIBRARY_NORM] = "max"};

static bool is_extremum(const Access *access) { return access->update >= UPDATE_MIN; }

/* Partial results may overflow where the whole does not, so integers wrap. */
static const char *accumulator_type(const Access *access) {
  const Type *type = access->place->type;
  return type->kind == TYPE_INTEGER && !is_extremum(access) ? unsigned_spelling(type)
                                                            : type->spelling;
}

static const char *identity_text(Generator *generator, const Access *access) {
  const Type *type = access->place->type;
  if (!is_extremum(access))
    return access->update == UPDATE_AND ? format(generator, "(%s)-1", accumulator_type(access))
           : access->update == UPDATE_PRODUCT ? "1"
                                              : "0";
  if (type->kind == TYPE_FLOATING)
    return access->update == UPDATE_MIN ? "__builtin_inff()" : "-__builtin_inff()";
  guint64 largest = G_MAXUINT64 >> (64 - 8 * type->bytes + type->is_signed);
  if (access->update == UPDATE_MIN)
    return format(generator, "%" G_GUINT64_FORMAT "%s", largest, type->is_signed ? "" : "u");
  return type->is_signed ? format(generator, "-%" G_GUINT64_FORMAT " - 1", largest) : "0";
}

static GPtrArray *carried_arrays(Generator *generator, Nest nest) {
  const Plan *plan = generator->plan;
  GPtrArray *arrays = arena_list(generator->arena);
  for_each (Dependence, dependence, generator->scop->dependences) {
    Array *array = dependence->source->array;
    if (plan_may_reorder(plan, dependence) && !g_ptr_array_find(arrays, array, NULL) &&
        nest_carries(plan, nest, dependence) && nest_may_accumulate(plan, nest, array))
      g_ptr_array_add(arrays, array);
  }
  return arrays;
}

bool nest_has_accumulators(Generator *generator, const GPtrArray *items, int level) {
  return carried_arrays(generator, plan_nest(generator->plan, item_at(items, 0)->index, level))
      ->len;
}

static Register *accumulator_for(Generator *generator, GPtrArray *made, const Item *item,
                                 const Access *access) {
  isl_multi_pw_aff *cell = item_cell(generator, item, access);
  for_each (Register, held, made)
    if (held->access->array == access->array &&
        proven(
            isl_multi_pw_aff_plain_is_equal(item_cell(generator, held->item, held->access), cell)))
      return held;
  Register *held = arena_make(generator->arena, Register);
  *held = (Register){.item = item_copy(generator, item), .access = access};
  g_ptr_array_add(made, held);
  return held;
}

GPtrArray *lower_reductions(Generator *generator, GPtrArray *block, const GPtrArray **items,
                            Scope scope, GPtrArray *reductions) {
  GPtrArray *redirected = arena_list(generator->arena), *made = arena_list(generator->arena);
  GPtrArray *arrays =
      carried_arrays(generator, plan_nest(generator->plan, item_at(*items, 0)->index, scope.level));
  for_each (Item, original, *items) {
    Item *item = item_copy(generator, original);
    g_ptr_array_add(redirected, item);
    for_each (Access, access, item->piece->statement->accesses) {
      if (!g_ptr_array_find(arrays, access->array, NULL))
        continue;
      if (!item_alias(item, access->node))
        item_add_alias(generator, item, access->node,
                       &accumulator_for(generator, made, item, access)->symbol);
      Register *held = (Register *)item_alias(item, access->node); /* its first member */
      if (!g_ptr_array_find(reductions, held, NULL))
        g_ptr_array_add(reductions, held);
    }
  }
  *items = redirected;
  if (!made->len)
    return block;
  Ir *node = ir_add(generator, block, IR_REDUCTION, redirected, scope);
  node->registers = made;
  return node->body;
}

const char *declare_lane_shares(Generator *generator, const Register *held, long lanes) {
  const char *name = declare(generator, format(generator, "%s_shares", held->access->array->name));
  put_line(generator, "%s %s[%ld] = {[0 ... %ld] = %s};", accumulator_type(held->access), name,
           lanes, lanes - 1, identity_text(generator, held->access));
  return name;
}

void combine_lane_shares(Generator *generator, const Register *held, const char *name, long lanes) {
  const char *lane = open_blocks(generator, "lane", "0", format(generator, "%ld", lanes - 1), 1);
  const char *whole = held->symbol.name;
  if (is_extremum(held->access))
    put_line(generator, "%s = LW_%s(%s, %s[%s]);", whole,
             held->access->update == UPDATE_MIN ? "MIN" : "MAX", whole, name, lane);
  else
    put_line(generator, "%s %s= %s[%s];", whole, OPERATORS[held->access->update], name, lane);
  close_brace(generator);
  undeclare(generator, lane);
}

const char *reduction_clauses(Generator *generator, const Ir *node) {
  const char *clauses = "";
  for_each (Register, held, node->reductions)
    clauses = format(generator, "%s reduction(%s : %s)", clauses, OPERATORS[held->access->update],
                     held->symbol.name);
  return clauses;
}

/* A cell whose updates never ran may not exist, so it is touched only if it changes. */
void emit_reduction(Generator *generator, const Ir *node) {
  open_scope(generator, "");
  for_each (Register, held, node->registers) {
    held->symbol.name = declare(generator, held->access->array->name);
    put_line(generator, "%s %s = %s;", accumulator_type(held->access), held->symbol.name,
             identity_text(generator, held->access));
  }
  emit_block(generator, node->body);
  for_each (Register, held, node->registers) {
    const Access *access = held->access;
    const char *cell = access_text(generator, held->item, access);
    const char *identity = identity_text(generator, access);
    if (access->update == UPDATE_LIBRARY_NORM) {
      put_line(generator, "if (%s > %s && !__builtin_isless(%s, %s))", held->symbol.name, identity,
               held->symbol.name, cell);
      put_line(generator, "  %s = %s;", cell, held->symbol.name);
    } else if (is_extremum(access)) {
      char beats = access->update == UPDATE_MIN ? '<' : '>';
      put_line(generator, "if (%s %c %s && %s %c %s)", held->symbol.name, beats, identity,
               held->symbol.name, beats, cell);
      put_line(generator, "  %s = %s;", cell, held->symbol.name);
    } else {
      put_line(generator, "if (%s != %s)", held->symbol.name, identity);
      put_line(generator, "  %s = (%s)(%s %s %s);", cell, access->place->type->spelling, cell,
               OPERATORS[access->update], held->symbol.name);
    }
  }
  close_brace(generator);
}
