/* Prometheus' text format. Names are given without "cleopatra_", and one that ends in "_total" is
 * a counter. A value that is NaN is left out. */
#pragma once

#include <glib.h>

#define CONTENT_TYPE_METRICS "text/plain; version=0.0.4; charset=utf-8"

typedef struct {
    GString *text;
    const char *name;
} MetricFamily;

/* Begins a counter or a gauge. Its samples must follow before the next family begins. */
MetricFamily metrics_begin(GString *text, const char *name, const char *help);

/* The same for a summary or a histogram, whose samples have longer names than the family. */
void metrics_declare(GString *text, const char *name, const char *type, const char *help);

/* After the value come labels, each as a name and a value, and then nullptr. */
void metrics_add(MetricFamily family, double value, ...) G_GNUC_NULL_TERMINATED;

/* A family of one sample without labels. */
void metrics_single(GString *text, const char *name, const char *help, double value);
