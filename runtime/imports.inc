static __inline__ int lw_imported_is(const volatile void *lw_ours, const volatile void *lw_theirs) {
  __asm__("" : "+r"(lw_ours));
  return lw_ours && lw_ours == lw_theirs;
}
