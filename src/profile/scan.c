/* Directives are passed over, and of a conditional that would unbalance the braces only the first
   branch counts. A loop that a macro spells is found if a block follows it. */
#include "profile/scan.h"

#include <stdbool.h>

enum { DEEPEST_STATEMENT = 400 };

typedef struct {
  const char *text;
  unsigned length, line, column;
} Token;

typedef struct {
  const Token *next, *end;
  GArray *loops;
  int depth;
} Scan;

/* Past a comment, string or character constant that starts here; else `at`. */
static const char *past_opaque(const char *at) {
  if (at[0] == '/' && at[1] == '*') {
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
  }
  if (at[0] == '/' && at[1] == '/')
    return at + strcspn(at, "\n");
  if (*at != '"' && *at != '\'')
    return at;
  const char *end = at + 1;
  while (*end && *end != *at && *end != '\n')
    end += 1 + (end[0] == '\\' && end[1]);
  return end + (*end == *at);
}

static const char *past_directive(const char *at) {
  while (*at && *at != '\n') {
    const char *end = past_opaque(at);
    at = end > at ? end : *at == '\\' && at[1] ? at + 2 + (at[1] == '\r' && at[2]) : at + 1;
  }
  return at;
}

typedef struct {
  int braces;  /* open now */
  int skipped; /* conditionals open in a branch that is passed over, with its own */
  GArray *at_if;
} Balance;

static void note_directive(Balance *balance, const char *name) {
  GArray *at_if = balance->at_if;
  if (g_str_has_prefix(name, "if")) {
    g_array_append_val(at_if, balance->braces);
    balance->skipped += balance->skipped > 0;
  } else if (g_str_has_prefix(name, "endif") && at_if->len) {
    g_array_set_size(at_if, at_if->len - 1);
    balance->skipped -= balance->skipped > 0;
  } else if (g_str_has_prefix(name, "el") && at_if->len && !balance->skipped) {
    balance->skipped = balance->braces != g_array_index(at_if, int, at_if->len - 1);
  }
}

static GArray *tokens_of(const char *text) {
  GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
  g_autoptr(GArray) at_if = g_array_new(FALSE, FALSE, sizeof(int));
  Balance balance = {.at_if = at_if};
  unsigned line = 1;
  for (const char *at = text, *margin = text; *at;) {
    const char *end = past_opaque(at);
    if (*at == '#') {
      note_directive(&balance, at + 1 + strspn(at + 1, " \t"));
      end = past_directive(at);
    } else if (end == at) {
      while (g_ascii_isalnum(*end) || *end == '_')
        end++;
      end += end == at;
      Token token = {at, (unsigned)(end - at), line, (unsigned)(at - margin) + 1};
      if (!g_ascii_isspace(*at) && !balance.skipped) {
        g_array_append_val(tokens, token);
        balance.braces += (*at == '{') - (*at == '}');
      }
    }
    for (; at < end; at++)
      if (*at == '\n')
        line++, margin = at + 1;
  }
  return tokens;
}

static bool sees(const Scan *scan, const char *word) {
  return scan->next < scan->end && scan->next->length == strlen(word) &&
         !strncmp(scan->next->text, word, scan->next->length);
}

static bool takes(Scan *scan, const char *word) {
  bool is_there = sees(scan, word);
  scan->next += is_there;
  return is_there;
}

static void skip_parentheses(Scan *scan) {
  for (int open = takes(scan, "("); open && scan->next < scan->end; scan->next++)
    open += sees(scan, "(") - sees(scan, ")");
}

static void scan_statement(Scan *scan, int parent);

static void scan_loop(Scan *scan, const Token *first, int parent) {
  int index = (int)scan->loops->len;
  g_array_append_val(scan->loops, ((ScannedLoop){first->line, first->column, 0, parent}));
  bool is_do = first->length == 2 && !strncmp(first->text, "do", 2);
  scan_statement(scan, index);
  if (is_do && takes(scan, "while"))
    skip_parentheses(scan);
  g_array_index(scan->loops, ScannedLoop, index).end_line = scan->next[-1].line;
  if (is_do)
    takes(scan, ";");
}

/* An expression or a declaration; or what stands before a block, as a function's head does. */
static void scan_plain(Scan *scan, int parent) {
  const Token *first = scan->next;
  while (scan->next < scan->end && !takes(scan, ";") && !takes(scan, ":") && !sees(scan, "}") &&
         !sees(scan, "{") && !sees(scan, "for") && !sees(scan, "while") && !sees(scan, "do") &&
         !sees(scan, "if")) {
    bool is_call = sees(scan, "(") && scan->next == first + 1;
    if (sees(scan, "("))
      skip_parentheses(scan);
    else
      scan->next++;
    if (is_call && sees(scan, "{") && scan->depth > 1) {
      scan_loop(scan, first, parent);
      return;
    }
  }
  if (scan->next > first && scan->next[-1].text[0] != ';' && !sees(scan, "}"))
    if (sees(scan, "{") || scan->next[-1].text[0] != ':')
      scan_statement(scan, parent);
}

static void scan_statement(Scan *scan, int parent) {
  const Token *first = scan->next;
  if (++scan->depth > DEEPEST_STATEMENT) {
    scan->next = scan->end;
  } else if (takes(scan, "{")) {
    while (scan->next < scan->end && !takes(scan, "}"))
      scan_statement(scan, parent);
  } else if (takes(scan, "do")) {
    scan_loop(scan, first, parent);
  } else if (takes(scan, "for") || takes(scan, "while")) {
    skip_parentheses(scan);
    scan_loop(scan, first, parent);
  } else if (takes(scan, "if") || takes(scan, "switch")) {
    bool has_else;
    do {
      skip_parentheses(scan);
      scan_statement(scan, parent);
    } while ((has_else = takes(scan, "else")) && takes(scan, "if"));
    if (has_else)
      scan_statement(scan, parent);
  } else {
    scan_plain(scan, parent);
  }
  scan->depth--;
}

GArray *scan_loops(const GString *text) {
  g_autoptr(GArray) tokens = tokens_of(text->str);
  const Token *first = (const Token *)tokens->data;
  Scan scan = {first, tokens->len ? first + tokens->len : first,
               g_array_new(FALSE, FALSE, sizeof(ScannedLoop)), 0};
  while (scan.next < scan.end)
    if (!takes(&scan, "}"))
      scan_statement(&scan, -1);
  return scan.loops;
}
