struct point { int x; int y; };
int get_x(const void *p) { return ((const struct point *)p)->x; }
void set_x(void *p, int value) { struct point *point = p; point->x = value; }
static unsigned word_at(const void *p) { return *(const unsigned *)p; }
unsigned bits(const void *p) { return word_at(p); }
