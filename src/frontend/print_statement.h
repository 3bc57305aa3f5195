/* The one printer of C statements. */
#pragma once

#include "frontend/print.h"
#include "support/writer.h"

typedef struct {
  Writer *writer;
  Substitution *substitute;
  /* The declarator of a variable that is about to be declared, under any name. */
  const char *(*declare)(const Variable *variable, const Node *where, void *data);
  /* May print a statement in another way, and then returns true. May be NULL. */
  bool (*intercept)(const Node *statement, void *data);
  void *data;
} StatementPrinter;

void print_statement(const StatementPrinter *printer, const Node *node);

/* The same, but a block without its braces. */
void print_contents(const StatementPrinter *printer, const Node *node);
