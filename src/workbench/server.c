/* GET /TOKEN/FILE gives the page, and POST /TOKEN/api/CALL takes and gives a JSON object. */
#include "workbench/server.h"

#include "workbench/examples.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <sys/random.h>

enum { TOKEN_BYTES = 16, MAX_BODY_BYTES = 1 << 16, IDLE_SECONDS = 120 };

struct Server {
  Workbench *workbench;
  struct MHD_Daemon *daemon;
  int port;
  char *prefix; /* "/TOKEN/" */
  char *url;
};

typedef struct {
  unsigned status;
  const char *type;
  GBytes *body;
} Reply;

static Reply json_reply(unsigned status, json_t *taken) {
  g_autoptr(json_t) json = taken;
  char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(12));
  return (Reply){status, "application/json", g_bytes_new_take(text, text ? strlen(text) : 0)};
}

static Reply problem(unsigned status, const char *message) {
  return json_reply(status, json_pack("{so}", "error", json_from_text(message)));
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply) {
  static const char *const headers[][2] = {
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' "
       "'unsafe-inline'; "
       "img-src blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"}};
  g_autoptr(GBytes) body = reply.body;
  struct MHD_Response *response = MHD_create_response_from_buffer(
      g_bytes_get_size(body), (void *)g_bytes_get_data(body, NULL), MHD_RESPMEM_MUST_COPY);
  MHD_add_response_header(response, "Content-Type", reply.type);
  for (gsize i = 0; i < G_N_ELEMENTS(headers); i++)
    MHD_add_response_header(response, headers[i][0], headers[i][1]);
  enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
  MHD_destroy_response(response);
  return result;
}

static const char *header(struct MHD_Connection *connection, const char *name) {
  return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Takes as long wherever the first difference is. */
static bool has_token(const Server *server, const char *path) {
  gsize length = strlen(server->prefix);
  int difference = strlen(path) < length;
  for (gsize i = 0; i < length && path[i]; i++)
    difference |= path[i] ^ server->prefix[i];
  return !difference;
}

static bool names_us(const Server *server, const char *scheme, const char *address) {
  g_autofree char *by_number = g_strdup_printf("%s127.0.0.1:%d", scheme, server->port);
  g_autofree char *by_name = g_strdup_printf("%slocalhost:%d", scheme, server->port);
  return g_strcmp0(address, by_number) == 0 || g_strcmp0(address, by_name) == 0;
}

/* What the headers alone decide; a status of 0 lets the request go on. */
static Reply screen(const Server *server, struct MHD_Connection *connection, const char *path) {
  const char *origin = header(connection, "Origin"), *length = header(connection, "Content-Length");
  if (!names_us(server, "", header(connection, "Host")) ||
      (origin && !names_us(server, "http://", origin)))
    return problem(MHD_HTTP_FORBIDDEN, "the workbench answers only its own page");
  if (!has_token(server, path))
    return problem(MHD_HTTP_FORBIDDEN, "open the whole address that `loopwright view` printed");
  if (header(connection, "Transfer-Encoding"))
    return problem(MHD_HTTP_LENGTH_REQUIRED, "a request must state its length");
  if (length && g_ascii_strtoull(length, NULL, 10) > MAX_BODY_BYTES)
    return problem(MHD_HTTP_CONTENT_TOO_LARGE, "a request may be at most 64 KiB");
  return (Reply){0};
}

static Reply page_reply(const char *name) {
  static const char *const files[][3] = {
      {"", "page/index.html", "text/html; charset=utf-8"},
      {"main.js", "page/main.js", "text/javascript; charset=utf-8"},
      {"style.css", "page/style.css", "text/css; charset=utf-8"}};
  for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
    if (g_str_equal(name, files[i][0]))
      return (Reply){MHD_HTTP_OK, files[i][2], workbench_resource(files[i][1])};
  return problem(MHD_HTTP_NOT_FOUND, "there is no such file");
}

static Reply call_reply(Server *server, const char *name, const GString *body) {
  g_autoptr(GError) error = NULL;
  json_t *answer = workbench_answer(server->workbench, name, body, &error);
  if (answer)
    return json_reply(MHD_HTTP_OK, answer);
  return problem(g_error_matches(error, LOOPWRIGHT_ERROR, ERROR_USAGE)
                     ? MHD_HTTP_BAD_REQUEST
                     : MHD_HTTP_UNPROCESSABLE_CONTENT,
                 error ? error->message : "this cannot be shown");
}

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version G_GNUC_UNUSED,
                                  const char *upload, size_t *upload_size, void **body) {
  Server *server = data;
  if (!*body) {
    Reply refusal = screen(server, connection, path);
    *body = g_string_new(NULL);
    return refusal.status ? send_reply(connection, refusal) : MHD_YES;
  }
  if (*upload_size) {
    g_string_append_len(*body, upload, (gssize)*upload_size);
    *upload_size = 0;
    return MHD_YES;
  }
  const char *name = path + strlen(server->prefix);
  bool is_call = g_str_has_prefix(name, "api/");
  return send_reply(connection, !g_str_equal(method, is_call ? "POST" : "GET")
                                    ? problem(MHD_HTTP_METHOD_NOT_ALLOWED, "wrong method")
                                : is_call ? call_reply(server, name + strlen("api/"), *body)
                                          : page_reply(name));
}

static void on_completed(void *data G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED,
                         void **body, enum MHD_RequestTerminationCode code G_GNUC_UNUSED) {
  if (*body)
    g_string_free(g_steal_pointer(body), TRUE);
}

static char *random_prefix(void) {
  guchar bytes[TOKEN_BYTES];
  if (getentropy(bytes, sizeof bytes) != 0)
    return NULL;
  GString *prefix = g_string_new("/");
  for (gsize i = 0; i < sizeof bytes; i++)
    g_string_append_printf(prefix, "%02x", bytes[i]);
  return g_string_free(g_string_append_c(prefix, '/'), FALSE);
}

Server *server_new(Workbench *workbench, int port, GError **error) {
  g_autoptr(Server) server = g_new(Server, 1);
  *server = (Server){.workbench = workbench, .prefix = random_prefix()};
  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  if (server->prefix)
    server->daemon =
        MHD_start_daemon(MHD_USE_AUTO, port, NULL, NULL, on_request, server, MHD_OPTION_SOCK_ADDR,
                         &address, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                         MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
  if (!server->daemon) {
    fail(error, ERROR_INPUT, "cannot listen on port %d: %s", port, g_strerror(errno));
    return NULL;
  }
  server->port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
  server->url = g_strdup_printf("http://127.0.0.1:%d%s", server->port, server->prefix);
  return g_steal_pointer(&server);
}

void server_free(Server *server) {
  g_clear_pointer(&server->daemon, MHD_stop_daemon);
  g_free(server->prefix);
  g_free(server->url);
  g_free(server);
}

const char *server_url(const Server *server) { return server->url; }

void server_run(Server *server) {
  while (!server->workbench->has_quit)
    MHD_run_wait(server->daemon, -1);
  MHD_run_wait(server->daemon, 0); /* sends the last reply */
}
