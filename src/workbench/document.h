/* The file in the workbench: its source, and the model of each region. */
#pragma once

#include "transform/plan.h"
#include "workbench/job.h"
#include "workbench/json.h"

typedef struct {
  isl_ctx *ctx;
  Source *source;
  GPtrArray *written; /* Plan: each region as written, in the order of the text */
  json_t *left;       /* the nests that cannot be modelled, and why */
  json_t *setup;      /* how the program is built and run; times hold for one setup only */
} Document;

Document *document_read(const Job *job, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* The region that holds this line, or -1. */
int document_region_at(const Document *document, unsigned line);

/* Each region's function and lines. */
json_t *document_regions(const Document *document);

/* The text, the regions, and what is left. */
json_t *document_json(const Document *document);
