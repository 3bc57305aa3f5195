typedef struct shape shape;
typedef struct { int count, scale; } pair;
extern int shared;
shape *shape_new(int sides);
int shape_sides(const shape *it);
void first_seed(int value), second_seed(int value);
int first(int i), second(int i), first_scaled(pair given), first_offset(void), second_name(int i);
const int *second_entry(int i);
