/* Judges the sessions that declare no robot. The `bot` model has learnt those very sessions as
 * human, so the visitors are dealt into parts, and each part is judged by a copy of the model that
 * was fitted without it. */
#pragma once

#include "daemon/classify/model.h"
#include "store/session.h"

constexpr int JURY_PARTS = 4;

/* A session with a higher probability is taken for a robot's. */
constexpr double JURY_THRESHOLD = 0.5;

/* Threads may share it. */
typedef struct Jury Jury;

/* An unkeyed hash of the network and the agent. */
uint64_t jury_origin(const Session *session);
uint32_t jury_part(const Session *session);

/* As model_fit, and nullptr too when all people are in one part. `parts` has the jury_part of each
 * example. */
Jury *jury_new(const char *model, double roc_area, const Dataset *data, const uint32_t *parts,
               const ClassifyOptions *options, uint64_t seed, const atomic_bool *stop);
void jury_free(Jury *jury);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jury, jury_free)

/* The probability that a session of this part, with these values, is a robot's. */
double jury_judge(const Jury *jury, uint32_t part, const double *values);
