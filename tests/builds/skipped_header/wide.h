#undef VALUE
#define VALUE(i) ((i) * 8)
