#include "folder.h"

#include <dirent.h>
#include <sys/file.h>
#include <sys/statvfs.h>

Path work_path(const Job *job, const char *name) {
  return path_of("%s/" WORK_FOLDER "/%s", job->folder, name);
}

Path version_path(const Job *job, int array, long version) {
  return work_path(job, path_of("%s.%ld", job->arrays[array].name, version % 2).text);
}

Path result_path(const Job *job, int array) {
  return path_of("%s/%s.npy", job->folder, job->arrays[array].name);
}

static long last_version(const Job *job, int array) {
  long versions = 0;
  for (const Stage *stage = job->stages; stage < job->stages + job->stage_count; stage++)
    for (int w = 0; w < stage->window_count; w++)
      if (stage->windows[w].array == array && stage->windows[w].is_written)
        versions += stage->counts[0];
  return versions;
}

Layout version_layout(const Job *job, int array, long version) {
  Layout layout = job->arrays[array].layout;
  layout.is_fortran ^= job->arrays[array].turns_working_files && version < last_version(job, array);
  return layout;
}

NpyFile input_examine(const JobArray *array) {
  NpyFile file;
  if (!npy_read(array->path, &file) || !npy_matches(&file, &array->stored, array->name))
    die("%s %s", array->path, file.cause);
  if (file.layout.is_fortran && file.layout.rank != array->layout.rank)
    die("%s is in Fortran order, and `%s` needs C order", array->path, array->name);
  return file;
}

static bool same_file(const char *first, const char *second) {
  struct stat a, b;
  return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

void folder_protect_input(const Job *job, const char *input) {
  char real[PATH_MAX];
  check_call(realpath(input, real) != NULL, "find", input);
  if (same_file(path_of("%.*s", (int)(strrchr(real, '/') - real), real).text,
                work_path(job, "").text))
    die("%s is an input, and lies among the working files; choose another --out", input);
  for (int a = 0; a < job->array_count; a++)
    if ((job->arrays[a].is_result && same_file(input, result_path(job, a).text)) ||
        same_file(input, version_path(job, a, 0).text) ||
        same_file(input, version_path(job, a, 1).text))
      die("%s is an input, and the result `%s` would replace it; choose another --out", input,
          job->arrays[a].name);
}

unsigned long inputs_signature(const Job *job) {
  unsigned long hash = 0xcbf29ce484222325;
  for (int a = 0; a < job->array_count; a++) {
    struct stat status = {0};
    const char *path = job->arrays[a].path;
    check_call(!path || stat(path, &status) == 0, "find", path);
    const long facts[] = {(long)status.st_ino,    status.st_size,        status.st_mtim.tv_sec,
                          status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    unsigned char bytes[sizeof facts];
    memcpy(bytes, facts, sizeof facts);
    for (size_t i = 0; i < sizeof facts; i++)
      hash = (hash ^ bytes[i]) * 0x100000001b3;
  }
  return hash;
}

void folder_create(const Job *job) {
  Path path = work_path(job, "");
  for (char *slash = path.text; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    check_call(mkdir(path.text, 0777) == 0 || errno == EEXIST, "create", path.text);
    *slash = '/';
  }
}

enum { LOCK_ATTEMPTS = 300 };

int folder_lock_descriptor = -1;

void folder_lock(const Job *job) {
  Path path = work_path(job, "lock");
  int descriptor = open(path.text, O_RDWR | O_CREAT, 0666), attempts = 0;
  check_call(descriptor >= 0, "create", path.text);
  while (my_rank == 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (++attempts == LOCK_ATTEMPTS)
      die("another run is using %s", job->folder);
    usleep(LOCK_PAUSE_MICROSECONDS);
  }
  struct stat status;
  if (fstat(descriptor, &status) == 0 && status.st_nlink == 0)
    die("another run was using %s, and has just ended", job->folder);
  if (rank_count > 1)
    flock(descriptor, LOCK_SH);
  folder_lock_descriptor = descriptor;
}

void remove_working_files(const char *path) {
  _Alignas(struct dirent64) char entries[BLOCK];
  int folder = open(path, O_RDONLY | O_DIRECTORY);
  if (folder < 0)
    return;
  for (long size; (size = getdents64(folder, entries, sizeof entries)) > 0;)
    for (long at = 0; at < size;) {
      const struct dirent64 *entry = (const void *)(entries + at);
      if (strcmp(entry->d_name, "lock") != 0 && strcmp(entry->d_name, PROGRAM_NAME) != 0)
        unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  close(folder);
}

void remove_emptied_folder(const char *path) {
  int folder = open(path, O_RDONLY | O_DIRECTORY);
  if (folder < 0)
    return;
  unlinkat(folder, PROGRAM_NAME, 0);
  unlinkat(folder, "lock", 0);
  close(folder);
  rmdir(path);
}

/* The checkpoint goes first: without it the other files mean nothing. */
static void folder_empty(const Job *job) {
  Path path = work_path(job, ""), checkpoint = work_path(job, CHECKPOINT_NAME);
  check_call(unlink(checkpoint.text) == 0 || errno == ENOENT, "remove", checkpoint.text);
  path_sync(path.text);
  remove_working_files(path.text);
}

void folder_remove(const Job *job) {
  folder_empty(job);
  remove_emptied_folder(work_path(job, "").text);
}

void checkpoint_write(const Job *job, unsigned long signature, Progress progress) {
  Path draft = work_path(job, "checkpoint-draft"), folder = work_path(job, "");
  FILE *file = fopen(draft.text, "w");
  check_call(file != NULL, "create", draft.text);
  Checkpoint checkpoint = {.signature = signature, .progress = progress};
  char text[CHECKPOINT_SIZE];
  snprintf(checkpoint.fingerprint, sizeof checkpoint.fingerprint, "%s", job->fingerprint);
  fputs(checkpoint_format(&checkpoint, text), file);
  bool is_synced = fflush(file) == 0 && fsync(fileno(file)) == 0;
  check_call(fclose(file) == 0 && is_synced, "write", draft.text);
  path_sync(folder.text);
  check_call(rename(draft.text, work_path(job, CHECKPOINT_NAME).text) == 0, "rename", draft.text);
  path_sync(folder.text);
}

bool checkpoint_read(const Job *job, unsigned long signature, Progress *progress) {
  Path path = work_path(job, CHECKPOINT_NAME);
  char text[BLOCK];
  FILE *file = fopen(path.text, "r");
  check_call(file || errno == ENOENT, "read", path.text);
  if (!file)
    return false;
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  fclose(file);
  Checkpoint checkpoint;
  const char *cause = NULL;
  if (!checkpoint_parse(&checkpoint, text))
    cause = "whose checkpoint is damaged or of another version";
  else if (strcmp(checkpoint.fingerprint, job->fingerprint) != 0)
    cause = "and the plan has changed since (the code, an argument or an option)";
  else if (checkpoint.signature != signature)
    cause = "and an input has changed since";
  *progress = checkpoint.progress;
  if (cause)
    die("%s holds an unfinished run, %s; --restart discards it", job->folder, cause);
  return true;
}

static void folder_check_space(const Job *job) {
  double needed = job->spill_bytes;
  for (int a = 0; a < job->array_count; a++)
    needed += (double)least(last_version(job, a), 2) *
              (double)(layout_bytes(&job->arrays[a].layout) + BLOCK);
  struct statvfs disk;
  check_call(statvfs(job->folder, &disk) == 0, "examine", job->folder);
  double available = (double)disk.f_bavail * (double)disk.f_frsize;
  if (needed > available) {
    folder_remove(job);
    die("too little disk space in %s: %.1f MB are needed, and %.1f MB are free", job->folder,
        needed / 1e6, available / 1e6);
  }
}

/* The header fills a block, so that the data are aligned. */
static void version_create(const Job *job, int array, long version) {
  const Layout *layout = &job->arrays[array].stored;
  Path path = version_path(job, array, version);
  char header[BLOCK];
  npy_format_header(layout, header, BLOCK);
  long size = BLOCK + layout_bytes(layout);
  int descriptor = open(path.text, O_WRONLY | O_CREAT | O_EXCL, 0666);
  check_call(descriptor >= 0, "create", path.text);
  if ((fallocate(descriptor, 0, 0, size) != 0 &&
       (errno != EOPNOTSUPP || ftruncate(descriptor, size) != 0)) ||
      write(descriptor, header, BLOCK) != BLOCK || fsync(descriptor) != 0) {
    int cause = errno;
    folder_remove(job);
    die("cannot reserve %ld bytes for `%s` in %s: %s", size, job->arrays[array].name, job->folder,
        strerror(cause));
  }
  close(descriptor);
}

void folder_start_afresh(const Job *job) {
  folder_empty(job);
  folder_check_space(job);
  for (int a = 0; a < job->array_count; a++)
    for (long version = 1; version <= least(last_version(job, a), 2); version++)
      version_create(job, a, version);
}

void folder_publish(const Job *job) {
  for (int a = 0; a < job->array_count; a++) {
    Path from = version_path(job, a, last_version(job, a)), to = result_path(job, a);
    check_call(!job->arrays[a].is_result || rename(from.text, to.text) == 0 ||
                   (errno == ENOENT && access(to.text, F_OK) == 0),
               "create", to.text);
  }
  path_sync(job->folder);
  path_sync(path_of("%s/..", job->folder).text);
  folder_remove(job);
}
