static const char *const sizes[] = {"small\0", "large\0"};
const char *parity(int k) { return k & 1 ? "odd\0" : "even\0"; }
const char *size_of(int k) { return sizes[k & 1]; }
int digit(int k) { return "0123456789abcdef"[k & 15]; }
