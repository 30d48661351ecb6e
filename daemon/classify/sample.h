/* Draws a target's training sessions. The draw depends only on what the log says: not on the order
 * in which visitors arrive, nor on the database's key. Memory grows with the limit alone. */
#pragma once

#include "daemon/classify/dataset.h"
#include "daemon/classify/targets.h"

/* What the folds keep together: the first of these that makes enough groups. */
typedef enum {
    GROUP_BY_VISITOR,
    GROUP_BY_DAY,
    GROUP_BY_SESSION,
} Grouping;

typedef struct Sample Sample;

/* `options` must outlive the sample. */
Sample *sample_new(const Target *target, const ClassifyOptions *options);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

/* Threads may offer at once. `clock_time` is as in a Question, and `repeat` counts the earlier
 * sessions that this visitor began in the same second. */
void sample_offer(Sample *sample, const Session *session, int32_t clock_time, uint32_t repeat);

/* The offered sessions that have a class. */
typedef struct {
    size_t size;
    Day first_day, last_day; /* when there are any */
} Population;

Population sample_population(const Sample *sample);

/* At most max_sessions of them. This and the population are for after the last offer. */
Dataset *sample_dataset(Sample *sample, Grouping *grouping);

/* The jury_part of each example that sample_dataset gave. The caller frees it. */
uint32_t *sample_parts(const Sample *sample);
