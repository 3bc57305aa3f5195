"""The files and arguments that `loopwright ooc` takes, and those that it refuses."""

import resource

import numpy as np

from ooc_harness import KERNELS, QUICK, Call, OutOfCoreTest, random_array


def seidel(a=random_array(60, 70)):
    return Call("seidel", "32K", steps=2, n=60, m=70, a=a)


class Files(OutOfCoreTest):
    def test_emitted_program_takes_every_format_under_other_paths(self):
        call = seidel()
        self.loopwright(*call.words(self.folder), "--emit", "program.c")
        warnings = ["-Wall", "-Wextra", "-Werror"]
        self.run_program("clang-19", *warnings, "-fopenmp", "-fsyntax-only", "program.c")
        self.run_program("cc", *warnings, "-O3", "-fopenmp", "program.c", "-o", "program")
        self.run_program("./program")
        self.assert_results(call, out="result")
        a = call.arguments["a"]
        a.tofile(self.folder / "raw.bin")
        for version in 1, 2, 3:
            with open(self.folder / f"{version}.npy", "wb") as file:
                np.lib.format.write_array(file, np.asfortranarray(a), version=(version, 0))
        for name in "raw.bin", "1.npy", "2.npy", "3.npy":
            self.run_program("./program", f"a={name}", "--out", f"from {name}")
            self.assert_results(call, out=f"from {name}")

    def test_awkward_source_and_paths(self):
        text = "\ufeff#include \"size.h\"\r\ndouble gain;\r\nfloat grid[N][N];\r\n"
        text += "void scale(void) {\r\n\tfor (int i = 0; i < N; i++) /* é */\r\n"
        text += "\t\tfor (int j = 0; j < N; j++) grid[i][j] *= gain;\r\n}\r\n"
        text += "void elsewhere(void);\r\nint main(void) { elsewhere(); }\r\n"
        self.write("mes données/size.h", "#define N (SIDE + 1)\n")
        source = self.write("mes données/scale.c", text)
        grid, name = random_array(100, 100, dtype=np.float32), 'é "??(" \\n %s $x.npy'
        np.save(self.folder / name, grid)
        self.loopwright("ooc", source, "--memory", "16K", "--out", "a b/??)", "gain=0.1",
                        f"grid={name}", *QUICK, "-DSIDE=99")
        expected = (grid.astype(np.float64) * 0.1).astype(np.float32)
        self.assertTrue(np.array_equal(np.load(self.folder / "a b/??)/grid.npy"), expected))

    def test_either_byte_order(self):
        call = seidel()
        program = self.build(call)
        for order in "CF":
            np.save(self.folder / "big.npy", call.arguments["a"].astype(">f8", order=order))
            self.run_program(program, "a=big.npy", "--out", order)
            self.assert_results(call, out=order)
        a, b = random_array(20, 18, dtype=np.int16), random_array(10, 27, dtype=np.int16)
        call = Call("shrink_and_flip", "24K", n=10, m=9, a=a, b=b)
        words = call.words(self.folder)
        np.save(self.folder / "a.npy", a.astype(">i2"))
        self.loopwright(*words, "--out", "out", *QUICK)
        self.assert_results(call)

    def test_sizes_come_from_the_headers(self):
        def inferred(function, *words, status=0, **shapes):
            for name, shape in shapes.items():
                np.save(self.folder / f"{name}.npy", np.zeros(shape))
            words += tuple(f"{name}={name}.npy" for name in shapes)
            start = ["ooc", KERNELS, "--function", function, "--memory", "1M", "--plan"]
            return self.loopwright(*start, *words, status=status).stderr

        for function in "column_means", "column_statistics":
            notes = inferred(function, a=(30, 20))
            self.assertRegex(notes, "n=30, from the shape of a.npy\n.*m=20")
        self.assertIn("n=7,", inferred("bordered", a=(9, 9), b=(7, 7)))
        self.assertNotIn("n=", inferred("column_means", "n=10", a=(30, 20)))
        self.assertIn("`steps` is missing", inferred("seidel", a=(30, 20), status=1))
        self.assertIn(
            "disagree on `n`: a.npy has shape (9, 9), which makes it 7, and b.npy has shape (8, 8)",
            inferred("bordered", a=(9, 9), b=(8, 8), status=1))

    def test_flat_pointer_keeps_the_shape_of_its_file(self):
        a = random_array(30, 20, 3)
        self.check(Call("smooth_line", "24K", steps=2, n=a.size, a=a))

    def test_peak_memory(self):
        """The planner's own is not counted."""
        a = random_array(3000, 3000)
        call = Call("seidel", "8M", steps=1, n=3000, m=3000, a=a)
        done = self.run_program("/usr/bin/time", "-f", "%M", self.build(call))
        self.assertLess(int(done.stderr), (8 + 32) << 10)
        self.assert_results(call)


class Refusals(OutOfCoreTest):
    def refuse(self, words, *expected, status=1, **options):
        message = self.loopwright(*words, "--out", "out", *QUICK, status=status, **options).stderr
        for part in expected:
            self.assertIn(part, message)
        self.assertEqual(list(self.folder.glob("out/**/*")), [])

    def test_files_that_do_not_match(self):
        for a, expected in [
            (random_array(70, 60), "a.npy has shape (70, 60), but `a` has shape (60, 70)"),
            (random_array(60, 70, dtype=np.float32), "type float32, but `a` has float64"),
            (random_array(60, 80), "m=70 conflicts with the file, which makes it 80"),
        ]:
            self.refuse(seidel(a=a).words(self.folder), expected)
        words = seidel().words(self.folder)
        self.write("a.npy", (self.folder / "a.npy").read_bytes()[:-1])
        self.refuse(words, "a.npy is truncated")
        self.write("a.bin", bytes(100))
        self.refuse([*words[:-1], "a=a.bin"], "a.bin has 100 bytes", "takes 33600")
        self.refuse([*words[:-1], "a=b.npy"], "b.npy cannot be read")

    def test_arguments(self):
        words = seidel().words(self.folder)
        start, rest = words[:6], words[7:]
        self.refuse(words[:-1], "`a` is missing: add a=FILE, or a=zeros")
        self.refuse(start + rest, "`steps` is missing")
        self.refuse([*words, "stpes=1"], "no argument `stpes`; it takes steps, n, m, a")
        self.refuse([*words, "n=3"], "`n` is given twice", status=2)
        self.refuse([*start, "steps=2.5", *rest], "not a whole number")
        self.refuse([*start, "steps=3000000000", *rest], "to 2147483647")
        self.refuse([*start, "steps=0", *rest], "a loop is empty", "steps")
        self.refuse([*words, "--ranks", "0"], "--ranks must be", status=2)
        self.refuse([*words[:5], "lots", *words[6:]], "not a size", status=2)
        self.refuse([*words[:3], "siedel", *words[4:]], "did you mean 'seidel'")
        self.refuse([*words, "--costs", self.write("c", '{"call_second": 1}')], "call_second")

    def test_too_little_memory_names_enough(self):
        words = seidel().words(self.folder)
        self.refuse([*words[:5], "1K", *words[6:]], "too little memory", "needs --memory 9K")
        self.loopwright(*words[:5], "9K", *words[6:], "--plan")

    def test_too_little_disk(self):
        words = ["ooc", KERNELS, "--function", "seidel", "--memory", "1G", "steps=1", "a=zeros"]
        self.refuse([*words, "n=50000000", "m=50000000"], "too little disk space")

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))

        self.refuse([*words, "n=1000", "m=1000"], "cannot reserve", preexec_fn=limit_files)

    def test_nests_that_cannot_be_tiled(self):
        start = ["ooc", KERNELS, "--memory", "1M", "n=1000000", "--function"]
        self.refuse([*start, "mirror", "a=zeros"], "kernels.c:", "cannot be tiled", "a[n - 1 - i]")
        self.refuse([*start, "shared_scratch", "a=zeros"], "the first contents of `t`")
        self.refuse([*start, "gather", "where=zeros", "from=zeros"], "`from`", "depends on data")
        for body, expected in [
            ('{ a[i] = 1; puts("x"); }', "it calls `puts`"),
            ("a[i + 1] = 1;", "subscript 1 leaves `a`, whose shape is (50,)"),
            ("a[i] = a[first[0]];", "read from `first[0]`, which is on disk"),
            ("(void)a[i];", "writes no array"),
        ]:
            source = self.write("f.c", "#include <stdio.h>\nvoid f(int n, int a[n], int *first) {\n"
                                f"  for (int i = 0; i < n; i++) {body}\n}}\n")
            self.refuse(["ooc", source, "--memory", "1M", "n=50", "a=zeros"], "f.c:3:", expected)

    def test_inputs_are_never_replaced(self):
        words = seidel().words(self.folder)
        before = (self.folder / "a.npy").read_bytes()
        for options in ["--out", "."], ["--emit", "a.npy"], ["--svg", "a.npy"]:
            self.assertIn("is an input", self.loopwright(*words, *options, *QUICK, status=1).stderr)
        self.assertEqual((self.folder / "a.npy").read_bytes(), before)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.npy"])
