# `make` builds build/cleopatra. VARIANT=asan or tsan builds under build/VARIANT/ instead.

LIBRARIES := libuv libmicrohttpd jansson sqlite3 glib-2.0 libarchive libzstd libxxhash libsodium

VARIANT ?=
BUILD := build$(if $(VARIANT),/$(VARIANT))

FLAGS_asan := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_tsan := -O1 -fsanitize=thread

CFLAGS ?= -O2 -g
ALL_CPPFLAGS = -D_GNU_SOURCE -I. -I$(BUILD)/embedded \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES))) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -Wall -Wextra -Werror $(CFLAGS) $(FLAGS_$(VARIANT))
ALL_LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm $(LDLIBS)

SOURCES := $(wildcard store/*.c daemon/*.c daemon/*/*.c api/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o)
MAIN := $(BUILD)/objects/daemon/main.o
ARCHIVE := $(BUILD)/libcleopatra.a

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

all: $(BUILD)/cleopatra

$(BUILD)/cleopatra: $(MAIN) $(ARCHIVE)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(ARCHIVE): $(filter-out $(MAIN),$(OBJECTS))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# Each folder under store/schema/ is one version of the schema, compiled in as a list of bytes.
SCHEMAS := $(patsubst store/schema/%,$(BUILD)/embedded/schema_%.inc,$(wildcard store/schema/*))
$(BUILD)/objects/store/schema.o: $(SCHEMAS)
$(BUILD)/embedded/schema_%.inc: $(wildcard store/schema/*/*.sql)
	@mkdir -p $(@D)
	cat store/schema/$*/*.sql | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' > $@

# Unit tests (tests/unit/*_test.c) and the drivers that hand C results to Python oracles.
$(BUILD)/tests/%: $(BUILD)/objects/tests/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS) -lcmocka

clean:
	rm -rf build

-include $(OBJECTS:.o=.d) $(wildcard $(BUILD)/objects/tests/*/*.d)
