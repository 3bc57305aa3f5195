"""Help, versions, mistyped words, and where `opt` writes."""

import os
import re
import unittest

from harness import CommandTest

PLAIN = "int answer(void) { return 42; }\n"


class Usage(CommandTest):
    def test_every_command_has_an_example_and_its_own_help(self):
        listing = self.loopwright("--help").stdout
        names = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
        self.assertIn("opt", names)
        for name in names:
            self.assertIn(f"    loopwright {name} ", listing)
            self.assertIn(f"Usage: loopwright {name} ", self.loopwright(name, "--help").stdout)

    def test_no_arguments_is_bad_usage(self):
        done = self.loopwright(status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("Usage:", done.stderr)

    def test_version_names_the_system_isl_and_not_the_copy_in_llvm(self):
        installed = self.run_program("pkg-config", "--modversion", "isl").stdout.strip()
        version = self.loopwright("--version").stdout
        self.assertRegex(version, rf"isl: isl-{re.escape(installed)}-GMP\n")
        self.assertRegex(version, r"libclang: .*clang version \d+")

    def test_mistakes_are_explained(self):
        for words, hint in [
            (["otp", "a.c"], "did you mean 'opt'"),
            (["optimize", "a.c"], "did you mean 'opt'"),
            (["a.c"], "did you mean 'opt a.c'"),
            (["--verison"], "did you mean '--version'"),
            (["frobnicate"], "see 'loopwright --help'"),
            (["opt"], "Usage: loopwright opt FILE"),
            (["opt", "a.c", "--reasociate"], "did you mean '--reassociate'"),
            (["opt", "a.c", "--reassociate=no"], "takes no value"),
            (["opt", "a.c", "-fopenmp"], "'-- -fopenmp'"),
            (["opt", "a.c", "b.c"], "unexpected argument 'b.c'"),
            (["opt", "a.c", "-o"], "Missing argument for -o"),
            (["opt", "a.c", "-o", "--", "-I."], "Missing argument for -o"),
            (["opt", "a.c", "-o", "b.c", "--in-place"], "give one of them"),
        ]:
            with self.subTest(words):
                self.assertIn(hint, self.loopwright(*words, status=2).stderr)


class Output(CommandTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("a.c", PLAIN)

    def test_standard_output_is_the_default(self):
        for words in [[], ["-o", "-"], ["-o", "/dev/stdout"]]:
            self.assertEqual(self.loopwright("opt", "a.c", *words).stdout, PLAIN)

    def test_redirected_standard_output_is_appended_to(self):
        log = self.write("log", "before\n")
        with log.open("a") as stream:
            self.loopwright("opt", "a.c", "-o", "/dev/stdout", stdout=stream)
        self.assertEqual(log.read_text(), "before\n" + PLAIN)

    def test_a_pipe_is_written_and_not_replaced(self):
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.loopwright("opt", "a.c", "-o", "pipe")
        self.assertEqual(os.read(reader, 1000).decode(), PLAIN)

    def test_paths_survive_any_locale(self):
        for name in ["caf\u00e9 au lait", os.fsdecode(b"latin-\xe9")]:
            for locale in ["C", "C.UTF-8"]:
                self.write(f"{name}.c", PLAIN)
                output = self.folder / f"{name} {locale}.c"
                self.loopwright("opt", f"{name}.c", "-o", output, env={"LC_ALL": locale})
                self.assertEqual(output.read_text(), PLAIN)

    def test_an_input_is_overwritten_only_in_place(self):
        (self.folder / "soft.c").symlink_to("a.c")
        os.link(self.source, self.folder / "hard.c")
        self.write("other.c", PLAIN)
        for name in ["a.c", "./a.c", "soft.c", "hard.c", "other.c"]:
            done = self.loopwright("opt", "a.c", "-o", name, "--", "other.c", status=1)
            self.assertIn("--in-place", done.stderr)

    def test_in_place_keeps_links_and_permissions(self):
        link = self.folder / "soft.c"
        link.symlink_to("a.c")
        self.source.chmod(0o660)
        self.assertEqual(self.loopwright("opt", "soft.c", "--in-place").stdout, "")
        self.assertTrue(link.is_symlink())
        self.assertEqual(self.source.stat().st_mode & 0o777, 0o660)
        self.assertEqual(self.source.read_text(), PLAIN)

    def test_unwritable_outputs(self):
        for name in ["missing/out.c", ".", "a.c/out.c"]:
            done = self.loopwright("opt", "a.c", "-o", name, status=1)
            self.assertIn(f"cannot write {name}: ", done.stderr)
        self.assertEqual(os.listdir(self.folder), ["a.c"])

    def test_bad_input_leaves_the_output_alone(self):
        output = self.write("out.c", "kept")
        (self.folder / "folder.c").mkdir()
        for name in ["missing.c", "folder.c"]:
            self.assertIn(name, self.loopwright("opt", name, "-o", output, status=1).stderr)
        self.assertEqual(output.read_text(), "kept")


if __name__ == "__main__":
    unittest.main()
