typedef struct Model {
  double (*rate)(const struct Model *, double);
  double (*blend)(double, double, double);
} Model;

Model model_of(int kind);
double model_run(const Model *model, double x);
