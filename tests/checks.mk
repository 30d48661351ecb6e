# The targets test, lint, fuzz and bench, as part of the top Makefile.

TEST_SOURCES := $(wildcard tests/*/*.c)
HEADERS := $(wildcard store/*.h daemon/*.h daemon/*/*.h api/*.h tests/*/*.h)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
DRIVERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/drivers/*.c))
UNIT_RUNS := $(UNIT_TESTS:=.run)

.PHONY: test test-unit test-e2e $(UNIT_RUNS) lint lint-format lint-python lint-web fuzz bench

# Unit tests, and the drivers that hand C results to Python oracles.
$(BUILD)/tests/%: $(BUILD)/objects/tests/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS) -lcmocka

test:
	@$(MAKE) --silent --output-sync VARIANT=asan test-unit
	@$(MAKE) --silent VARIANT=tsan test-e2e PYTEST_FLAGS="-m threaded"
	@$(MAKE) --silent VARIANT=asan test-e2e

test-unit: $(UNIT_RUNS)

# GLib's slice allocator hides its memory from the sanitizers.
$(UNIT_RUNS): %.run: %
	G_SLICE=always-malloc TZ=UTC $< 2>&1

test-e2e: $(BUILD)/cleopatra $(DRIVERS)
	CLEOPATRA=$< $(PYTHON) -m pytest tests/e2e --quiet --numprocesses=auto --dist=loadfile \
		$(PYTEST_FLAGS)

LINTED := $(patsubst %.c,$(BUILD)/lint/%.o,$(SOURCES) $(TEST_SOURCES))

lint: lint-format lint-python lint-web $(LINTED)

lint-format:
	@clang-format-22 --dry-run -Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)

lint-python:
	@$(PYTHON) -m flake8 tests

NODE_MODULES := tests/web/node_modules

lint-web: $(NODE_MODULES)/.package-lock.json
	@$(NODE_MODULES)/.bin/eslint --config tests/web/eslint.config.js --max-warnings 0 api/web
	@$(NODE_MODULES)/.bin/tsc --project tests/web

# npm writes this file last, so it stands for a whole installation.
$(NODE_MODULES)/.package-lock.json: tests/web/package.json tests/web/package-lock.json
	@command -v npm >/dev/null || { echo "'make lint-web' needs Node.js 26 and npm." >&2; exit 1; }
	cd tests/web && npm ci --include=dev

# At its full depth, the analyzer alone would take a third of CI's time.
ANALYZER_DEPTH := -Xclang -analyzer-config -Xclang max-nodes=10000

# An empty file stands for one that has passed, so only changed files are checked again.
$(BUILD)/lint/%.o: %.c .clang-tidy | libraries $(SCHEMAS)
	@mkdir -p $(@D)
	@echo "lint $<"
	@clang-tidy-22 --quiet $< -- $(ALL_CPPFLAGS) $(LANGUAGE_FLAGS) $(ANALYZER_DEPTH) \
		-fno-caret-diagnostics
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.o=.d) $<
	@touch $@

SECONDS := 60
FUZZ_NAMES := $(or $(ONLY),$(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c)))
FUZZERS := $(FUZZ_NAMES:%=build/fuzz/tests/fuzz/%_fuzz)
FUZZ_CC ?= clang-22

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/objects/tests/fuzz/%_fuzz.o $(BUILD)/objects/tests/fuzz/fuzz.o \
		$(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

fuzz: $(BUILD)/cleopatra
	@ls "$$($(FUZZ_CC) -print-runtime-dir)"/libclang_rt.fuzzer* >/dev/null 2>&1 || \
		{ echo "libFuzzer is missing; 'apt-get install clang-22 libclang-rt-22-dev' adds it." >&2; exit 1; }
	@$(MAKE) --silent VARIANT=fuzz CC="$(FUZZ_CC)" $(FUZZERS)
	@PYTHONPATH=tests/tools $(PYTHON) tests/fuzz/run.py $< $(SECONDS) $(FUZZERS)

bench: $(BUILD)/cleopatra
	@CLEOPATRA=$< PYTHONPATH=tests/tools:tests/e2e $(PYTHON) tests/bench/run.py $< $(ONLY)

-include $(TEST_SOURCES:%.c=$(BUILD)/objects/%.d) $(LINTED:.o=.d)
