/* Takes a command's steps, and says why one is refused. */
#include "workbench/command.h"

#include "tactics/named.h"
#include "workbench/retile.h"

bool refuse_plainly(json_t **refusal, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (refusal)
    *refusal = json_pack("{so ss}", "message",
                         json_from_owned_text(g_strdup_vprintf(format, arguments)), "notes", "");
  va_end(arguments);
  return false;
}

static json_t *refusal_json(const Plan *plan, const char *step, const Refusal *refusal) {
  bool is_illegal = refusal->kind == REFUSAL_DEPENDENCE;
  char *message = g_strdup_printf(
      "`%s` %s: %s", step, is_illegal ? "is illegal" : "cannot be applied", refusal->message);
  json_t *json = json_pack("{so so}", "message", json_from_owned_text(message), "notes",
                           json_from_owned_text(refusal_notes(plan, step, refusal)));
  if (is_illegal) {
    const Dependence *dependence = refusal->conflict.dependence;
    json_object_update_new(
        json, json_pack("{so s[ss]}", "remedy", json_from_owned_text(step_remedy(plan, step)),
                        "statements", statement_label(plan->scop, dependence->source->statement),
                        statement_label(plan->scop, dependence->sink->statement)));
  }
  return json;
}

Script *command_parse(const char *command, json_t **refusal) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) text = g_string_new(command);
  Script *script = script_parse("step", text, &error);
  if (!script)
    refuse_plainly(refusal, "%s", error->message);
  return script;
}

bool command_take_step(Trail *trail, const char *step, json_t **refusal) {
  TacticCall call = {
      .defaults = {.enabled = TACTICS_ALL, .reassociates = trail->plan->reassociates}};
  g_auto(Refusal) reason = {0};
  if (is_retiling(step) ? trail_retile(trail, step, &reason)
                        : trail_take(trail, step, call, refusal ? &reason : NULL))
    return true;
  if (refusal)
    *refusal = refusal_json(trail->plan, step, &reason);
  return false;
}

bool command_take(Trail *trail, const char *command, json_t **refusal) {
  g_autoptr(Script) script = command_parse(command, refusal);
  if (!script)
    return false;
  for_each (ScriptStep, step, script->steps)
    if (!command_take_step(trail, step->text, refusal))
      return false;
  return true;
}

Plan *command_preview(const Plan *plan, const char *command, json_t **refusal) {
  g_auto(Trail) trail = trail_start(plan_copy(plan));
  return command_take(&trail, command, refusal) ? g_steal_pointer(&trail.plan) : NULL;
}
