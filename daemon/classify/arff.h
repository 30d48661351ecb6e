/* Reads a data set in Weka's ARFF format. The last attribute is the class. */
#pragma once

#include "daemon/classify/dataset.h"

constexpr int ARFF_MAX_CLASSES = 256;
constexpr int ARFF_MAX_ATTRIBUTES = 100000;
constexpr int ARFF_MAX_PAIRS = 5000000; /* declared values times classes */
constexpr int ARFF_MAX_CELLS =
    50000000;                 /* rows times (attributes + classes), however sparse the file */
#define ARFF_MAX_NUMBER 1e100 /* so that sums of squares stay finite */

/* Messages begin with the line: "line 12: ...". */
#define ARFF_ERROR (arff_error_quark())
GQuark arff_error_quark();

typedef struct {
    char *relation;
    char **classes;    /* valid UTF-8; ends with nullptr */
    Dataset *data;     /* each row is a group of its own */
    size_t unlabelled; /* rows left out because their class is missing */
} Arff;

/* Takes any bytes, and keeps no pointer into them. */
Arff *arff_parse(const char *text, size_t length, GError **error);
void arff_free(Arff *arff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arff, arff_free)
