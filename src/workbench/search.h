/* A tactic's search for steps. It can take long, and isl cannot be shared among threads, so it runs
   in a fork of the server, which can also be stopped at any time. */
#pragma once

#include "workbench/document.h"

typedef struct TacticSearch TacticSearch;

/* With no Plan, it is for the loops of the document that `opt` shares. */
TacticSearch *search_start(const Document *document, const Plan *plan, const char *tactic);
void search_free(TacticSearch *search);

/* {"steps": a script} or {"refusal"}; NULL if there is neither by this monotonic time. */
json_t *search_await(TacticSearch *search, gint64 deadline);
