# make          build build/loopwright
# make demo     build examples/photo through Loopwright, rank its loops and verify the speed-up
# make test     run every test; THOROUGH=ON with every compiler for each, SANITIZE=ON under ASan
#               and UBSan, ARGS='-R NAME' for some
# make bench    time the whole programs and the kernels; ARGS go to bench/run.py
# make fuzz     compare random programs with their optimized forms; ARGS go to tests/fuzz/run.py
# make fuzz-parsers  run libFuzzer on each parser; ARGS are the seconds (600), then parsers
# make lint     check format, lint and types; `make format` mends the first
# make install  copy the program, its manual and its examples to PREFIX
# make package  build a Debian package in build/
#
# Each target installs the Debian packages it lacks (tools/packages.txt), unless SETUP=OFF.

SANITIZE ?= OFF
WERROR ?= OFF
SETUP ?= ON
PREFIX ?= /usr/local
BUILD ?= $(if $(filter ON,$(SANITIZE)),build-sanitize,build)
JOBS ?= $(shell nproc)

export CMAKE_GENERATOR ?= Ninja
export LOOPWRIGHT := $(abspath $(BUILD))/loopwright
setup := $(if $(filter OFF,$(SETUP)),true,tools/setup)
configure := cmake -S . -B $(BUILD) --log-level=WARNING \
	-DLOOPWRIGHT_SANITIZE=$(SANITIZE) -DLOOPWRIGHT_WERROR=$(WERROR)

.PHONY: all configure demo test bench fuzz fuzz-parsers lint format install package clean
.NOTPARALLEL:

all: configure
	@cmake --build $(BUILD) --parallel $(JOBS) --target loopwright manual

# Libraries that came from elsewhere are as good as Debian's, so try before installing.
# Only the page of `view` needs the group `web`, so the build goes on without it.
configure:
	@$(configure) >/dev/null 2>&1 || { $(setup) build && { $(setup) web; $(configure) --fresh; }; }

setup-%:
	@$(setup) build $*

demo: setup-web all
	@rm -rf $(BUILD)/demo && cp -r examples/photo $(BUILD)/demo
	$(MAKE) -C $(BUILD)/demo --no-print-directory -B CC='"$(LOOPWRIGHT)" cc gcc'
	cd $(BUILD)/demo && "$(LOOPWRIGHT)" profile --compare --output clean.pgm -o run.json -- ./photo clean.pgm
	@echo 'To see it in a browser: $(BUILD)/loopwright view $(BUILD)/demo/run.json'

test: setup-test setup-web configure
	@cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(ARGS)

bench: setup-bench all
	python3 bench/run.py $(ARGS)

fuzz: setup-test all
	python3 tests/fuzz/run.py $(ARGS)

fuzz-parsers: setup-fuzz
	@CC=clang-19 cmake -S . -B build-fuzz --log-level=WARNING \
		-DLOOPWRIGHT_SANITIZE=ON -DLOOPWRIGHT_LIBFUZZER=ON >/dev/null
	@cmake --build build-fuzz --parallel $(JOBS) --target parsers
	tools/fuzz-parsers build-fuzz $(or $(ARGS),600)

lint: setup-lint setup-web configure
	tools/lint $(BUILD)

format: setup-lint setup-web configure
	tools/lint --format

install: setup-web all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: setup-package setup-web all
	@test -f $(BUILD)/page/main.js || { echo 'A package needs the page of `view`.' >&2; exit 1; }
	cd $(BUILD) && cpack

clean:
	rm -rf build build-sanitize build-fuzz
