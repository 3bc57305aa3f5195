// Programs of a chosen size, for the tests and the measurements.

/** One region: a time loop round `nests` sweeps, each with `each` statements. */
export function stencils(nests, each) {
  const grids = Array.from({ length: nests * each + 1 }, (_, index) => `g${index}`);
  const sweep = (nest) => [
    "    for (int i = 1; i < n - 1; i++)",
    "      for (int j = 1; j < n - 1; j++) {",
    ...Array.from({ length: each }, (_, place) => {
      const [from, to] = grids.slice(nest * each + place);
      return `        ${to}[i][j] = ${from}[i][j] + ${from}[i - 1][j];`;
    }),
    "      }",
  ];
  return [
    `double ${grids.map((name) => `${name}[300][300]`).join(", ")};`,
    "void relax(int steps, int n) {",
    "  for (int t = 0; t < steps; t++) {",
    ...Array.from({ length: nests }, (_, nest) => sweep(nest)).flat(),
    "  }",
    "}\n",
  ].join("\n");
}
