# make         builds build/cleopatra; VARIANT=asan or VARIANT=tsan builds under build/VARIANT/
# make setup   installs the Debian packages that the other targets need
# make demo    serves a sample site's log that keeps growing
# make test    runs every test under the sanitizers
# make lint    checks formatting, compiler warnings, clang-tidy, flake8, ESLint and tsc
# make fuzz    runs the fuzzers for SECONDS=60; ONLY=lines picks one
# make bench   times cleopatra beside its peers; ONLY=import picks one job
# make install, uninstall, dist, deb and distcheck are described in conf/package.mk

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += --jobs=$(shell nproc) --no-print-directory
endif

ifneq ($(word 2,$(MAKECMDGOALS)),)

# Several goals run in turn, so that `make setup demo` finds the compiler that setup installed.
.NOTPARALLEL:
.PHONY: $(MAKECMDGOALS)
$(MAKECMDGOALS):
	@$(MAKE) $@

else

LIBRARIES := libuv libmicrohttpd jansson sqlite3 glib-2.0 libarchive libzstd libxxhash libsodium \
	zlib libcurl libsystemd

# The code is C23 for GCC 16. Where the system's GCC is older, Debian's clang 22 stands in.
ifeq ($(origin CC),default)
ifeq ($(shell test "$$(gcc -dumpversion 2>/dev/null | cut -d. -f1)" -ge 16 2>/dev/null && echo new),)
CC := clang-22
COMPILER_PACKAGES := clang-22 libclang-rt-22-dev llvm-22
else
CC := gcc
endif
endif

PACKAGES := $(COMPILER_PACKAGES) binutils libc6-dev pkg-config tzdata curl python3 \
	libuv1-dev libmicrohttpd-dev libjansson-dev libsqlite3-dev libglib2.0-dev libarchive-dev \
	libzstd-dev libxxhash-dev libsodium-dev zlib1g-dev libcurl4-gnutls-dev libjs-chart.js \
	libsystemd-dev \
	libcmocka-dev python3-pytest python3-pytest-xdist python3-numpy python3-sklearn nginx \
	apache2-bin caddy haproxy prometheus logrotate analog time clang-format-22 clang-tidy-22 flake8 \
	chromium chromium-driver python3-selenium python3-jsonschema \
	libfaketime zstd openssl git debhelper systemd procps

# Debian's own, which sees the packages above.
PYTHON ?= /usr/bin/python3

VARIANT ?=
BUILD := build$(if $(VARIANT),/$(VARIANT))

# GLib calls each free function through one type of pointer, which only clang would report.
FLAGS_asan := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer \
	$(if $(findstring clang,$(CC)),-fno-sanitize=function)
FLAGS_tsan := -O1 -fsanitize=thread
FLAGS_hardened := -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection -fPIE
FLAGS_fuzz := $(FLAGS_asan) -fsanitize=fuzzer-no-link
LINK_FLAGS_hardened := -pie -Wl,-z,relro,-z,now

CFLAGS ?= -O3 -g
LANGUAGE_FLAGS := -std=c23 -pthread -Wall -Wextra
ALL_CPPFLAGS = -D_GNU_SOURCE -I. --embed-dir=$(BUILD)/embedded \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES))) $(CPPFLAGS)
ALL_CFLAGS = $(LANGUAGE_FLAGS) $(if $(CI),-Werror) $(CFLAGS) $(FLAGS_$(VARIANT))
ALL_LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm $(LDLIBS)

SOURCES := $(wildcard store/*.c daemon/*.c daemon/*/*.c api/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o)
MAIN := $(BUILD)/objects/daemon/main.o
ARCHIVE := $(BUILD)/libcleopatra.a

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all libraries setup demo clean

all: $(BUILD)/cleopatra

$(BUILD)/cleopatra: $(MAIN) $(ARCHIVE)
	$(CC) $(ALL_CFLAGS) $(LINK_FLAGS_$(VARIANT)) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(ARCHIVE): $(filter-out $(MAIN),$(OBJECTS))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/objects/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

libraries:
	@command -v $(firstword $(CC)) >/dev/null || \
		{ echo "It takes GCC 16 or clang 22 to build; 'make setup' installs clang." >&2; exit 1; }
	@pkg-config --exists --print-errors $(LIBRARIES) || \
		{ echo "Some libraries are missing; 'make setup' installs them." >&2; exit 1; }

# Each folder under store/schema/ is one version of the schema, which store/schema.c embeds.
SCHEMAS := $(patsubst store/schema/%,$(BUILD)/embedded/schema_%.sql,$(wildcard store/schema/*))
$(BUILD)/objects/store/schema.o: $(SCHEMAS)
$(BUILD)/embedded/schema_%.sql: $(wildcard store/schema/*/*.sql)
	@mkdir -p $(@D)
	cat store/schema/$*/*.sql > $@

# The dashboard's files and Debian's Chart.js become one bundle, which api/assets.c reads.
CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js
WEB_BUNDLE := $(BUILD)/embedded/web.bundle
$(BUILD)/objects/api/assets.o $(BUILD)/lint/api/assets.o: $(WEB_BUNDLE)
$(WEB_BUNDLE): $(shell find api/web) $(wildcard $(CHART_JS))
	@test -f $(CHART_JS) || { echo "Chart.js is missing; 'make setup' installs it." >&2; exit 1; }
	@mkdir -p $(@D)
	sed '/^\/\/# sourceMappingURL=/d' $(CHART_JS) > $(@D)/chart.js
	find api/web $(@D)/chart.js -type f ! -name '.*' | LC_ALL=C sort | while read -r file; do \
		name=$${file#api/web/}; \
		printf '%s\0%s\0' "$${name#$(@D)/}" $$(wc -c < "$$file") && cat "$$file" || exit; \
	done > $@

setup:
	@sh tests/tools/install_packages.sh $(PACKAGES)

demo: $(BUILD)/cleopatra
	@exec $(PYTHON) tests/tools/demo.py $<

clean:
	rm -rf build

include conf/package.mk tests/checks.mk
-include $(OBJECTS:.o=.d)

endif
