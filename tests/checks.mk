# The targets test, lint and bench, as part of the top Makefile.

TEST_SOURCES := $(wildcard tests/*/*.c)
HEADERS := $(wildcard store/*.h daemon/*.h daemon/*/*.h api/*.h tests/*/*.h)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
DRIVERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/drivers/*.c))
UNIT_RUNS := $(UNIT_TESTS:=.run)

.PHONY: test test-unit test-e2e $(UNIT_RUNS) lint lint-format lint-python bench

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

lint: lint-format lint-python $(LINTED)

lint-format:
	@clang-format --dry-run -Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)

lint-python:
	@$(PYTHON) -m flake8 tests

# The object stands for a file that has passed, so only changed files are checked again.
$(BUILD)/lint/%.o: %.c .clang-tidy | libraries $(SCHEMAS)
	@mkdir -p $(@D)
	@echo "lint $<"
	@clang-tidy --quiet $< -- $(ALL_CPPFLAGS) $(LANGUAGE_FLAGS) -fno-caret-diagnostics
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -g0 -MMD -MP -c -o $@ $<

bench: $(BUILD)/cleopatra
	@PYTHONPATH=tests/tools $(PYTHON) tests/bench/run.py $< $(ONLY)

-include $(TEST_SOURCES:%.c=$(BUILD)/objects/%.d) $(LINTED:.o=.d)
