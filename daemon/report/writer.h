/* Lays out a report's headings and entries, as plain text or as Markdown. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    bool markdown;
} Writer;

void writer_title(const Writer *writer, const char *title);
void writer_heading(const Writer *writer, const char *heading);

/* `figure` is short and ours. `subject` and `note` may hold anything from a log, and may be
 * nullptr. In text the subject is cut to one line, and the note is wrapped. */
void writer_entry(const Writer *writer, const char *figure, const char *subject, const char *note);
