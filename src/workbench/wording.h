/* A command, with what is needed to say it again about another text of the file. */
#pragma once

#include "workbench/document.h"

enum { ALL_REGIONS = -1 };

typedef struct {
  char *command; /* steps and tactics, `tile-size LOOP SIZE`, or `anew` */
  /* A step that names no loop is for the regions that hold the loops of `home`. */
  char *home;
  int region;   /* where it was given, or ALL_REGIONS; it decides between regions on one line */
  json_t *text; /* the census that its labels belong to */
} Wording;

/* `region` is the one in view. A command whose first label lies in another is at home there. */
Wording wording_new(const Document *document, int region, const char *command);
void wording_clear(Wording *wording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wording, wording_clear)

/* Puts it in the labels of this document; or leaves it as it is, and returns why. `translations` is
   a table from pointers to owned JSON, which spares matching the same texts again. */
char *wording_update(Wording *wording, const Document *document, GHashTable *translations);

/* Whether a census may be of an earlier text of this document. */
bool text_is_akin(const json_t *text, const Document *document);

/* Whether one of the steps of an updated wording is for this region. */
bool wording_sends(const Wording *wording, const Document *document, const char *step, int region);

/* Why no region can take a step that names these loops; or NULL. */
char *step_obstacle(const Document *document, const char *step);
