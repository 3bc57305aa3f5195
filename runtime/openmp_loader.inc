/* For a build without -fopenmp. The compiler's calls into the OpenMP library go to jumps in this
   file, and the library is loaded when a loop first needs it, so the link needs nothing. */
#ifdef __clang__
#define LOOPWRIGHT_LIBRARIES "libomp.so.5", "libomp.so"
#define LOOPWRIGHT_CALLS(each)                                                                     \
  each(__kmpc_fork_call) each(__kmpc_for_static_init_8) each(__kmpc_for_static_fini) \
  each(__kmpc_for_static_init_8u) each(__kmpc_dispatch_init_8) each(__kmpc_dispatch_next_8)        \
  each(__kmpc_dispatch_init_8u) each(__kmpc_dispatch_next_8u) each(__kmpc_dispatch_deinit)         \
  each(__kmpc_reduce_nowait) each(__kmpc_end_reduce_nowait) each(__kmpc_critical)                  \
  each(__kmpc_end_critical) each(omp_get_thread_num) each(omp_get_max_threads)                     \
  each(omp_set_max_active_levels) each(omp_set_num_threads) each(omp_in_parallel)                  \
  each(__kmpc_barrier)
#else
#define LOOPWRIGHT_LIBRARIES "libgomp.so.1"
#define LOOPWRIGHT_CALLS(each)                                                                     \
  each(GOMP_parallel) each(GOMP_loop_nonmonotonic_dynamic_start)                                   \
  each(GOMP_loop_nonmonotonic_dynamic_next) each(GOMP_loop_nonmonotonic_guided_start)              \
  each(GOMP_loop_nonmonotonic_guided_next) each(GOMP_loop_end_nowait) each(GOMP_atomic_start)      \
  each(GOMP_atomic_end) each(GOMP_critical_name_start) each(GOMP_critical_name_end)                \
  each(omp_get_thread_num) each(omp_get_num_threads) each(omp_get_max_threads)                     \
  each(omp_set_max_active_levels) each(omp_set_num_threads) each(omp_in_parallel)                  \
  each(GOMP_barrier)
#endif
#define LOOPWRIGHT_JUMP(name)                                                                      \
  __attribute__((__used__)) static void *loopwright_to_##name = (void *)loopwright_skip;           \
  __asm__(".pushsection .text\n" #name ": jmp *loopwright_to_" #name "(%rip)\n.popsection");
#define LOOPWRIGHT_FIND(name) loopwright_find(library, #name, &loopwright_to_##name);
extern unsigned long loopwright_auxiliary(unsigned long) __asm__("getauxval");
static void *loopwright_symbol(void *, const char *) __attribute__((__weakref__("dlsym")));
static char *loopwright_error(void) __attribute__((__weakref__("dlerror")));
static void loopwright_skip(void) {}
LOOPWRIGHT_CALLS(LOOPWRIGHT_JUMP)
static void loopwright_find(void *library, const char *name, void **target) {
  void *const found = loopwright_symbol(library, name);
  if (found)
    __atomic_store_n(target, found, __ATOMIC_RELAXED);
}
/* A static program has no loader, and cannot share its C library with another. Each thread calls
   this once, with its signals blocked. */
__attribute__((__unused__)) static int loopwright_load(void) {
  enum { loader_address = 7, lazily = 1, for_good = 0x1000 };
  static const char *const loopwright_names[] = {LOOPWRIGHT_LIBRARIES, 0};
  void *library = 0;
  if (!loopwright_symbol || !loopwright_error || !loopwright_auxiliary(loader_address))
    return 0;
  /* A static link would warn of a reference to dlopen. */
  void *(*const open)(const char *, int) = loopwright_symbol(0, "dlopen");
  for (int i = 0; open && !library && loopwright_names[i]; i++)
    library = open(loopwright_names[i], lazily | for_good);
  if (library) {
    LOOPWRIGHT_CALLS(LOOPWRIGHT_FIND)
  }
  loopwright_error();
  return library != 0;
}
