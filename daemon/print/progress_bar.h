/* A line on standard error that shows how far reading has come. It is drawn only on a terminal. */
#pragma once

#include <stdint.h>

typedef struct {
    bool is_shown;
    int64_t started;
    int64_t drawn_at; /* 0 while the line is clear */
    int64_t total;    /* bytes; -1 when a pipe is among the inputs */
    int64_t done;
} ProgressBar;

ProgressBar progress_bar_start(int64_t total);
void progress_bar_advance(ProgressBar *bar, int64_t bytes, int64_t lines);

/* Takes bytes that need no reading off the total, so that they do not flatter the rate. */
void progress_bar_skip(ProgressBar *bar, int64_t bytes);

/* Shows `text` in place of the bar. */
void progress_bar_say(ProgressBar *bar, const char *text);

/* Call it before anything else is printed. */
void progress_bar_clear(ProgressBar *bar);
