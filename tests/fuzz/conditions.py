"""How a file of programs is optimized, built and run: one sample for each batch."""

from dataclasses import dataclass

from choices import Choices

BUILDS = {"gcc": 12, "clang": 7, "sanitized": 1}
ROUTES = {"opt": 3, "cc": 2}
SANITIZE = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
OFF, NATIVE = "-ffp-contract=off", "-march=native"
# Where the compiler may fuse, most floating-point loops rightly run as written.
ROUNDINGS = {(OFF,): 6, (OFF, NATIVE): 7, (): 5, (NATIVE,): 2}
EXTRAS = {
    ("-fwrapv",): 0.2,
    ("-fno-strict-aliasing",): 0.2,
    ("-fPIC",): 0.15,
    ("-fno-builtin", "-DFUZZ_NO_BUILTIN"): 0.1,
}
# clang lets a library's functions be replaced only if asked to.
SHARED = ("-fPIC", "-fsemantic-interposition")


@dataclass(frozen=True)
class Conditions:
    compiler: str
    level: str
    flags: tuple
    route: str  # the subcommand that optimizes
    threads: int  # 0 builds without OpenMP
    shared: bool  # whether the programs are a shared library, whose functions others can replace
    thresholds: bool  # whether small sizes take the serial path, as they do for users
    rebuilt: bool  # whether macros get other values than `opt` saw
    informed: bool  # whether `opt` is told the build's flags
    twice: bool  # whether `opt` also runs on its own output

    @staticmethod
    def of_batch(batch, build=None, route=None):
        choices = Choices(f"batch {batch}")
        pick, chance = choices.pick, choices.chance
        build = build or pick("build", BUILDS)
        sanitized = build == "sanitized"
        shared = not sanitized and chance("shared", 0.12)
        flags = pick("rounding", ROUNDINGS) + SANITIZE * sanitized + SHARED * shared
        for extra, probability in EXTRAS.items():
            flags += extra * chance(extra[0], probability)
        return Conditions(
            compiler="clang-19" if build == "clang" else "gcc",
            level="-O1" if sanitized else pick("level", {"-O1": 9, "-O2": 8, "-O3": 3}),
            flags=flags,
            route=route or pick("route", ROUTES),
            threads=pick("threads", {2: 4, 3: 2, 5: 3, 1: 1, 0: 2}),
            shared=shared,
            thresholds=chance("thresholds", 0.08),
            rebuilt=chance("rebuilt", 0.25),
            informed=shared or "-fno-builtin" in flags or chance("informed", 0.75),
            twice=chance("twice", 0.04),
        )

    @property
    def sanitized(self):
        return SANITIZE[0] in self.flags

    @property
    def may_fuse(self):
        return NATIVE in self.flags and OFF not in self.flags

    def __str__(self):
        words = [self.route, self.compiler, self.level, *self.flags, *["-shared"] * self.shared]
        return f"{' '.join(words)}, {self.threads} threads"
