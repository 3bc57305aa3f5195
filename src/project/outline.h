/* What a preprocessed file declares, and which tokens name it. Scopes within functions are ignored:
   a local variable that hides a name counts as a use of that name. */
#pragma once

#include "project/tokens.h"
#include "support/arena.h"

typedef enum { ENTITY_TAG, ENTITY_TYPE, ENTITY_FUNCTION, ENTITY_VARIABLE } EntityKind;

/* One declarator, or one declaration of types. Its numbers are indices of tokens. */
typedef struct Declaration {
  guint first, specifiers_end;
  guint start, name, end;   /* the declarator, with its attributes */
  guint last;               /* after its initializer or body */
  GPtrArray *entities;      /* that it declares */
  struct Declaration *base; /* stands for its specifiers, if they define a type */
  GPtrArray *statics;       /* Declaration: the static variables in its body; or NULL */
  guint order;
  bool is_type;
  bool is_base;
  bool is_standard;
} Declaration;

typedef struct Entity {
  const char *name;
  EntityKind kind; /* an enumerator counts as a type */
  GPtrArray *declarations;
  const Declaration *definition; /* of a function; or NULL */
  const char *owner;             /* the function that declares it; or NULL */
  int rank;                      /* how many subscripts lead to an element */
  bool is_typedef, is_static, is_inline;
  bool is_odd;           /* a copy of its declarations might mean something else */
  bool has_identity;     /* of a static variable: it may be written, or its address be used */
  bool is_address_taken; /* of a function */
} Entity;

typedef struct {
  Arena *arena;
  const Preprocessed *preprocessed;
  Lexeme *lexemes;
  guint count;
  GPtrArray *declarations;  /* in the order of the text, a function's statics before it */
  GHashTable *names, *tags; /* interned -> Entity, at file scope */
  GHashTable *late_tags;    /* interned: those that a function uses before it defines them */
  GHashTable *member_ranks; /* interned -> the highest rank of any member with that name */
} Outline;

/* `preprocessed` must outlive it. NULL if the file cannot be read so. */
Outline *outline_new(const Preprocessed *preprocessed);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

static inline Entity *declared_entity(const Declaration *declaration) {
  return declaration->entities->pdata[0];
}

static inline bool entity_is_standard(const Entity *entity) {
  return ((const Declaration *)entity->declarations->pdata[0])->is_standard;
}

static inline bool declaration_has_body(const Outline *outline, const Declaration *declaration) {
  return !declaration->is_type && outline->lexemes[declaration->end].mark == '{';
}

const Passage *outline_passage(const Outline *outline, guint lexeme);

/* records.c: a text for each struct or union that these tokens define. Two in different files are
   compatible only if their texts are equal. */
GPtrArray *outline_record_keys(const Outline *outline, guint from, guint to);
/* Adds the function's to `late_tags`; false if it has none. */
bool outline_find_late_tags(Outline *outline, guint body);

/* identity.c: sets `has_identity` and `is_address_taken`. */
void outline_find_identities(Outline *outline);
