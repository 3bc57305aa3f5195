static int cells[600000];
void put(int i, int value) { cells[i] = value; }
