/* The workbench's HTTP server. It can compile and run code, so it listens on loopback only, and
   answers only requests that bear its token and come from its own page. */
#pragma once

#include "workbench/workbench.h"

typedef struct Server Server;

/* `port` is 0 for any that is free. */
Server *server_new(Workbench *workbench, int port, GError **error);
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

const char *server_url(const Server *server);

/* Answers requests on this thread, until one of them is "quit". */
void server_run(Server *server);
