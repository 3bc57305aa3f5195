struct cell { unsigned int value; };
struct node { long first, second; };
enum { WIDTH = 3 };
static struct cell *current;
int own(int i), twice(int i);
void point_at(struct cell *cell) { current = cell; }
int next_value(int i) { return current[i - 1].value + 1; }
int calls_own(int i) { return own(i) + 1; }
int node_size(int i) { return i + sizeof(struct node); }
int twice(int i) { return 2 * i; }
int hidden_length(int i) {
  char WIDTH[20];
  static const int length = sizeof WIDTH;
  return i + length;
}
int thrice(int i) { return 3 * i; }
static int apply(int twice(int), int i) { return twice(i); }
int through_parameter(int i) { return apply(thrice, i); }
