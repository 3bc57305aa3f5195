/* Gives each web of definitions and their uses a Local of its own, so that a name which is used for
   several things ties nothing together. Finds the Locals that carry a value into an iteration.

   A definition is numbered as its statement is. After those come the values at the start. */
#include "body/passes.h"

typedef struct {
  Body *body;
  gsize bytes;      /* of a set of definitions */
  int *leaders;     /* of the webs, as a union-find forest */
  guint8 **waiting; /* for each loop or block, the definitions that jump to its end */
  GHashTable *uses; /* statement and Local -> 1 + a definition that reaches it */
  Local **owners;   /* of each web */
  const Stmt *stmt; /* in hand */
  guint8 *reaching;
} Webs;

static int start_of(const Webs *webs, const Local *local) {
  return (int)webs->body->statements->len + local->index;
}

static bool has(const guint8 *set, int number) { return set[number / 8] >> number % 8 & 1; }

static void put(guint8 *set, int number, bool is_in) {
  set[number / 8] = (guint8)((set[number / 8] & ~(1 << number % 8)) | is_in << number % 8);
}

static void add_all(const Webs *webs, guint8 *set, const guint8 *more) {
  for (gsize i = 0; more && i < webs->bytes; i++)
    set[i] |= more[i];
}

static int leader(Webs *webs, int number) {
  while (webs->leaders[number] != number)
    number = webs->leaders[number] = webs->leaders[webs->leaders[number]];
  return number;
}

/* Joins the definitions of a Local that reach this point with `first`, unless that is -1. */
static int join_reaching(Webs *webs, const Local *local, int first) {
  for_each (Stmt, definition, local->definitions)
    if (has(webs->reaching, definition->index)) {
      first = first < 0 ? definition->index : first;
      webs->leaders[leader(webs, definition->index)] = leader(webs, first);
    }
  return first;
}

static void *use_key(const Stmt *stmt, const Local *local) {
  return GSIZE_TO_POINTER((gsize)stmt->index * 1000003 + (gsize)local->index);
}

static bool note_use(const Node *node, const void *data) {
  Webs *webs = (Webs *)data;
  Local *local = node_scalar(node);
  if (!local)
    return false;
  bool is_exposed = local_has_first_value(local) && has(webs->reaching, start_of(webs, local));
  local->is_exposed |= is_exposed;
  /* The loop as written may take over, and make this read even if we drop it. */
  local->is_live |= is_exposed && local->outer;
  int definition = join_reaching(webs, local, is_exposed ? start_of(webs, local) : -1);
  if (definition >= 0)
    g_hash_table_insert(webs->uses, use_key(webs->stmt, local), GINT_TO_POINTER(definition + 1));
  return false;
}

static void note_uses(Webs *webs, const Stmt *stmt) {
  webs->stmt = stmt;
  node_find(stmt_defined(stmt) ? NULL : stmt->target, note_use, webs);
  node_find(stmt->value, note_use, webs);
  node_find(stmt->size, note_use, webs);
}

static void jump_to(Webs *webs, const Stmt *destination) {
  guint8 **waiting = &webs->waiting[destination->index];
  *waiting = *waiting ? *waiting : g_malloc0(webs->bytes);
  add_all(webs, *waiting, webs->reaching);
}

static void follow_list(Webs *webs, const GPtrArray *list);

static void follow_loop(Webs *webs, const Stmt *loop) {
  g_autofree guint8 *at_start = g_malloc(webs->bytes);
  do {
    memcpy(at_start, webs->reaching, webs->bytes);
    note_uses(webs, loop);
    follow_list(webs, loop->body);
    follow_list(webs, loop->other);
    add_all(webs, webs->reaching, at_start);
  } while (memcmp(at_start, webs->reaching, webs->bytes) != 0);
  if (!loop->value)
    memset(webs->reaching, 0, webs->bytes);
}

static void follow(Webs *webs, const Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  note_uses(webs, stmt);
  if (local) {
    for_each (Stmt, definition, local->definitions)
      put(webs->reaching, definition->index, definition == stmt);
    put(webs->reaching, start_of(webs, local), false);
  } else if (stmt->kind == STMT_LEAVE || stmt->kind == STMT_BAIL) {
    if (stmt->destination)
      jump_to(webs, stmt->destination);
    memset(webs->reaching, 0, webs->bytes);
  } else if (stmt->kind == STMT_LOOP) {
    follow_loop(webs, stmt);
  } else if (stmt->kind == STMT_IF) {
    g_autofree guint8 *other = g_memdup2(webs->reaching, webs->bytes);
    guint8 *then = webs->reaching;
    follow_list(webs, stmt->body);
    webs->reaching = other;
    follow_list(webs, stmt->other);
    add_all(webs, webs->reaching = then, other);
  } else {
    follow_list(webs, stmt->body);
  }
  g_autofree guint8 *jumped = g_steal_pointer(&webs->waiting[stmt->index]);
  add_all(webs, webs->reaching, jumped);
}

static void follow_list(Webs *webs, const GPtrArray *list) {
  for_each (Stmt, stmt, list)
    follow(webs, stmt);
}

static Node *name_web(Webs *webs, Node *node, int definition) {
  Local *owner = webs->owners[leader(webs, definition)];
  return owner == node_local(node) ? node : make_variable(webs->body, &owner->variable);
}

static Node *rename_use(Body *body G_GNUC_UNUSED, Node *node, void *data) {
  Webs *webs = data;
  int number =
      node_scalar(node)
          ? GPOINTER_TO_INT(g_hash_table_lookup(webs->uses, use_key(webs->stmt, node_local(node))))
          : 0;
  return number ? name_web(webs, node, number - 1) : node;
}

/* Returns whether any web has a new Local. */
static bool choose_owners(Webs *webs) {
  Body *body = webs->body;
  guint count = body->locals->len;
  for (guint i = 0; i < count; i++) {
    Local *local = body->locals->pdata[i];
    bool is_taken = local_has_first_value(local);
    if (local->is_exposed || local->is_live)
      join_reaching(webs, local, start_of(webs, local));
    webs->owners[leader(webs, start_of(webs, local))] = local;
    for_each (Stmt, definition, local->definitions) {
      Local **owner = &webs->owners[leader(webs, definition->index)];
      if (!*owner)
        *owner = is_taken ? local_new(body, local->variable.name, local->variable.type) : local;
      (*owner)->scope = local->scope;
      is_taken = true;
    }
  }
  return body->locals->len > count;
}

void body_split_webs(Body *body) {
  guint count = body->statements->len + body->locals->len;
  g_autofree int *leaders = g_new(int, count);
  g_autofree guint8 **waiting = g_new0(guint8 *, count);
  g_autofree Local **owners = g_new0(Local *, count);
  g_autofree guint8 *reaching = g_malloc0(count / 8 + 1);
  g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
  Webs webs = {body, count / 8 + 1, leaders, waiting, uses, owners, NULL, reaching};
  for (guint i = 0; i < count; i++) {
    leaders[i] = (int)i;
    put(reaching, (int)i, i >= body->statements->len);
  }
  for_each (Local, local, body->locals)
    local->is_exposed = false;
  note_uses(&webs, body->loop);
  follow_list(&webs, body->loop->body);
  follow_list(&webs, body->loop->other);
  if (!choose_owners(&webs))
    return;
  for_each (Stmt, stmt, body->statements) {
    webs.stmt = stmt;
    stmt->target = stmt_defined(stmt) ? name_web(&webs, stmt->target, stmt->index)
                                      : node_rewritten(body, stmt->target, rename_use, &webs);
    stmt->value = node_rewritten(body, stmt->value, rename_use, &webs);
    stmt->size = node_rewritten(body, stmt->size, rename_use, &webs);
  }
  body_index(body);
}
