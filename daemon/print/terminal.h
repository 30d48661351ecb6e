/* Prints text that may come from a log, so that it fits the line and holds no control character. */
#pragma once

#include <stdio.h>

constexpr int TERMINAL_WIDTH = 100;

/* Ends a line that has reached `column`, cutting the text short if need be. */
void terminal_print_cut(const char *text, int column, FILE *out);

/* The same, but going on in further lines from that column. */
void terminal_print_wrapped(const char *text, int column, FILE *out);
