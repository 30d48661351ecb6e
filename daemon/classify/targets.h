/* The questions that the ensemble answers about a session. */
#pragma once

#include "daemon/classify/features.h"
#include "daemon/classify/options.h"

constexpr int TARGET_COUNT = 3;
constexpr int TARGET_SKIPS = -1;

/* The classes of the `bot` target. */
enum {
    CLASS_BOT,
    CLASS_HUMAN
};

/* One session, put to a target. */
typedef struct {
    const Session *session;
    const ClassifyOptions *options;
    int32_t clock_time; /* what wall clocks showed as it began, in seconds since midnight */
} Question;

typedef struct {
    const char *name;
    const char *const *classes; /* ends with nullptr */
    unsigned hidden;            /* Reveals */
    bool forecast;              /* it sees only how a session opens */
    /* The class that the session teaches, or TARGET_SKIPS. */
    int (*label)(const Question *question);
    const char *none_labelled; /* why a log can have sessions and yet teach nothing */
} Target;

extern const Target TARGETS[TARGET_COUNT];

/* nullptr when there is none of that name. */
const Target *target_find(const char *name);

/* nullptr when the settings are enough for the target, or else what to set. */
const char *target_unset(const Target *target, const ClassifyOptions *options);

/* Lists the features that the target's models may see, and returns their number. */
size_t target_features(const Target *target, const Feature *features[FEATURE_COUNT]);

/* The row to train on, in the order of target_features, for a session that has a label. */
void target_training_row(const Target *target, const Question *question,
                         double values[FEATURE_COUNT]);

/* The row to ask a model about, for any session. Returns nullptr, or else why there is no row,
 * which happens only to a forecast. It does not read the clock time. */
const char *target_row(const Target *target, const Question *question,
                       double values[FEATURE_COUNT]);
