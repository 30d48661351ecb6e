/* The settings that act while lines are parsed. Read-only, so threads may share them. */
#pragma once

typedef struct {
    char *format; /* "auto", or the name of a format */

    /* All of the above as one text: content that was read under another is refused. */
    char *fingerprint;
} ParseOptions;
