/* The calls of the page that shows a saved profile. */
#include "launcher/record.h"
#include "measure/ceilings.h"
#include "profile/saved.h"
#include "support/files.h"
#include "workbench/workbench.h"

static Project *requested_project(const Request *request, GError **error) {
  if (!request->workbench->project)
    fail(error, ERROR_USAGE, "this workbench has no profile");
  return request->workbench->project;
}

json_t *call_profile(const Request *request, GError **error) {
  const Project *project = requested_project(request, error);
  return project ? json_incref(project->profile) : NULL;
}

/* The "text" of the file that holds a "loop", and whether it "has_changed" since it was built. */
json_t *call_loop_source(const Request *request, GError **error) {
  const Project *project = requested_project(request, error);
  const json_t *loop = project ? json_array_get(json_object_get(project->profile, "loops"),
                                                field_number(request->fields, "loop", -1))
                               : NULL;
  if (!loop && (!project || !fail(error, ERROR_USAGE, "the profile has no such loop")))
    return NULL;
  const char *path = field_text(loop, "file", "");
  g_autofree char *checksum = record_checksum(path);
  if (!checksum) {
    fail(error, ERROR_INPUT, "%s cannot be read", path);
    return NULL;
  }
  g_autoptr(GString) text = file_read(path, error);
  const json_t *built = json_object_get(profile_unit_of(project->profile, loop), "files");
  return text ? json_pack("{so sb}", "text", json_from_text(text->str), "has_changed",
                          !g_str_equal(checksum, field_text(built, path, checksum)))
              : NULL;
}

json_t *call_ceilings(const Request *request, GError **error) {
  Project *project = requested_project(request, error);
  if (project && !project->ceilings)
    project->ceilings = ceilings_measure(request->workbench->job.run.compiler, error);
  return project ? json_incref(project->ceilings) : NULL;
}
