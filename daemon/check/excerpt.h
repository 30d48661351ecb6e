/* A bounded part of a log, held in memory so that it can be read under several options. */
#pragma once

#include "daemon/ingest/entry.h"
#include "daemon/ingest/options.h"

/* The size of the start of a log, and of its end, that are taken. */
constexpr unsigned EXCERPT_PART = 4 << 20;

typedef struct {
    GString *text; /* whole lines */
    bool is_whole;
    bool has_end;   /* it is not whole, and the log's end follows its start */
    GError *damage; /* why the text ends early; or nullptr */
} Excerpt;

/* "-" is standard input. An error is a clause that follows the file's name. */
Excerpt *excerpt_read(const char *path, GError **error);
void excerpt_free(Excerpt *excerpt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Excerpt, excerpt_free)

/* Receives each line that is not blank. Both arguments last for the call. */
typedef void EntryVisitor(const Entry *entry, Span line, void *context);
void excerpt_parse(const Excerpt *excerpt, const ParseOptions *options, EntryVisitor *visit,
                   void *context);
