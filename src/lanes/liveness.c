/* Finds which Locals the work may still read at the ends of each branch, loop and block. */
#include "lanes/lanes.h"

enum { POINTS = AT_OTHER + 1 };

struct Liveness {
  const Sharing *sharing;
  gsize bytes;  /* of a set of Locals */
  guint8 *sets; /* for each statement and Point */
  bool has_grown;
};

static guint8 *set_at(const Liveness *liveness, const Stmt *stmt, Point point) {
  return liveness->sets + ((gsize)stmt->index * POINTS + point) * liveness->bytes;
}

bool is_live_at(const Liveness *liveness, const Stmt *stmt, Point point, const Local *local) {
  return set_at(liveness, stmt, point)[local->index / 8] >> local->index % 8 & 1;
}

static void put(guint8 *set, const Local *local, bool is_live) {
  int bit = 1 << local->index % 8;
  set[local->index / 8] = (guint8)((set[local->index / 8] & ~bit) | (is_live ? bit : 0));
}

static bool add_all(const Liveness *liveness, guint8 *set, const guint8 *more) {
  bool has_grown = false;
  for (gsize i = 0; i < liveness->bytes; i++) {
    has_grown |= (more[i] & ~set[i]) != 0;
    set[i] |= more[i];
  }
  return has_grown;
}

static bool note_read(const Node *node, const void *live) {
  if (node_scalar(node))
    put((guint8 *)live, node_local(node), true);
  return false;
}

static void follow(Liveness *liveness, const Stmt *stmt, guint8 *live);

static void follow_list(Liveness *liveness, const Stmt *stmt, Point point, guint8 *live) {
  const GPtrArray *list = point == AT_BODY ? stmt->body : stmt->other;
  for (guint i = list->len; i--;)
    follow(liveness, list->pdata[i], live);
  for (guint i = 0; stmt->kind == STMT_LOOP && i < liveness->sharing->body->locals->len; i++) {
    const Local *local = liveness->sharing->body->locals->pdata[i];
    if (point == AT_BODY && local->scope == stmt)
      put(live, local, false);
  }
  liveness->has_grown |= add_all(liveness, set_at(liveness, stmt, point), live);
}

/* What a loop's body reads is known from the round before. */
static void follow_loop(Liveness *liveness, const Stmt *loop, guint8 *live) {
  if (!loop->value)
    memset(live, 0, liveness->bytes);
  add_all(liveness, live, set_at(liveness, loop, AT_BODY));
  node_find(loop->value, note_read, live);
  g_autofree guint8 *inside = g_memdup2(live, liveness->bytes);
  follow_list(liveness, loop, AT_OTHER, inside);
  follow_list(liveness, loop, AT_BODY, inside);
  add_all(liveness, live, inside);
}

static void follow(Liveness *liveness, const Stmt *stmt, guint8 *live) {
  const Placement *placement = placement_of(liveness->sharing, stmt);
  add_all(liveness, set_at(liveness, stmt, AT_END), live);
  if (stmt->parent && !placement->is_in_work)
    return;
  if (stmt->kind == STMT_LOOP) {
    follow_loop(liveness, stmt, live);
  } else if (stmt->kind == STMT_LEAVE) {
    memcpy(live, set_at(liveness, stmt->destination, AT_END), liveness->bytes);
  } else if (stmt->kind == STMT_BAIL) {
    memset(live, 0, liveness->bytes);
  } else if (stmt->kind == STMT_IF) {
    g_autofree guint8 *other = g_memdup2(live, liveness->bytes);
    follow_list(liveness, stmt, AT_OTHER, other);
    follow_list(liveness, stmt, AT_BODY, live);
    add_all(liveness, live, other);
  } else if (stmt->kind == STMT_BLOCK) {
    follow_list(liveness, stmt, AT_BODY, live);
  } else if (stmt_defined(stmt)) {
    put(live, stmt_defined(stmt), false);
  } else {
    node_find(stmt->target, note_read, live);
  }
  if (!placement->is_queued)
    node_find(stmt->value, note_read, live);
  node_find(stmt->size, note_read, live);
}

Liveness *liveness_new(const Sharing *sharing, const Stmt *loop, bool counts_later_reads) {
  Body *body = sharing->body;
  Liveness *liveness = arena_make(body->arena, Liveness);
  gsize bytes = body->locals->len / 8 + 1;
  guint8 *sets = g_malloc0_n((gsize)body->statements->len * POINTS, bytes);
  *liveness = (Liveness){sharing, bytes, arena_keep(body->arena, sets, g_free), true};
  g_autofree guint8 *live = g_malloc0(bytes);
  while (liveness->has_grown) {
    liveness->has_grown = false;
    for_each (Local, local, body->locals)
      put(live, local,
          counts_later_reads && local->is_live && role_of(sharing, local)->use != USE_HEAD);
    follow(liveness, loop, live);
  }
  return liveness;
}
