__attribute__((weak)) double weight(int i) { return -i; }
