static __inline__ int lw_imported_is(const volatile void *lw_imported_ours,
                                     const volatile void *lw_imported_theirs) {
  __asm__("" : "+r"(lw_imported_ours));
  return lw_imported_ours && lw_imported_ours == lw_imported_theirs;
}
extern void lw_imported_0(void) __asm__("lw.witness.0") __attribute__((__weak__)),
    lw_imported_1(void) __asm__("lw.witness.1") __attribute__((__weak__)),
    lw_imported_2(void) __asm__("lw.witness.2") __attribute__((__weak__)),
    lw_imported_3(void) __asm__("lw.witness.3") __attribute__((__weak__)),
    lw_imported_4(void) __asm__("lw.witness.4") __attribute__((__weak__)),
    lw_imported_5(void) __asm__("lw.witness.5") __attribute__((__weak__)),
    lw_imported_6(void) __asm__("lw.witness.6") __attribute__((__weak__)),
    lw_imported_7(void) __asm__("lw.witness.7") __attribute__((__weak__));
static __inline__ int lw_imported_have_library(void) {
  return lw_imported_0 && lw_imported_1 && lw_imported_2 && lw_imported_3 && lw_imported_4 &&
         lw_imported_5 && lw_imported_6 && lw_imported_7;
}
