double hook(int i) { static double n; (void)i; return n++; }
