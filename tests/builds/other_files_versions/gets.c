static int cells[600000];
int get(int i) { return cells[i]; }
void clear(void) { cells[0] = 0; }
