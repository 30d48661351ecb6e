/* What a session's behaviour looks like to a learner. A feature reads the hits of one session, and
 * never its agent, network or visitor. */
#pragma once

#include <stddef.h>

#include "store/session.h"

constexpr int FEATURE_COUNT = 25;
constexpr int FEATURE_PHRASES = 4;

/* What a feature can give away, as bits. A target lists those that its models must not see. */
typedef enum {
    REVEALS_TIME_OF_DAY = 1 << 0,
    REVEALS_WEEKDAY = 1 << 1,
    REVEALS_SECTION = 1 << 2, /* the part of this particular site where the session began */
    REVEALS_ROUTE = 1 << 3,   /* where on this particular site it went */
} Reveals;

/* What a log always tells, but a posted session may leave out, as bits. */
typedef enum {
    FACT_TIME = 1 << 0,
    FACT_BYTES = 1 << 1,
} Facts;

typedef struct {
    double up_to;
    const char *text;
} Phrase;

typedef struct {
    const char *name;
    double (*measure)(const Session *session);
    uint32_t value_count;           /* of a nominal feature; 0 for a numeric one */
    const char *const *value_names; /* nullptr when the values are hashes */
    unsigned reveals;
    unsigned needs;                  /* Facts; without them its value is missing */
    Phrase phrases[FEATURE_PHRASES]; /* ascending */
} Feature;

extern const Feature FEATURES[FEATURE_COUNT];

/* One word for a value of a nominal feature. The caller frees it. */
char *feature_value_name(const Feature *feature, uint32_t value);

/* Words that are true of a session with this value, such as "loads no assets". nullptr when the
 * value is not worth a remark. */
const char *feature_phrase(const Feature *feature, double value);
