/* Finds the pairs of network and agent whose sessions behave like the declared robots'. It is shown
 * the undeclared sessions twice, so that only the few that are listed cost more than a tally.
 * Threads may show sessions at once, and their order does not matter. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "store/session.h"

constexpr int SUSPECTS_MAX = 1000;

typedef struct Suspects Suspects;

Suspects *suspects_new();
void suspects_free(Suspects *suspects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suspects, suspects_free)

/* The first round. `values` is the session's row for the `bot` target. */
void suspects_tally(Suspects *suspects, const Session *session, const double *values,
                    double probability);

/* Ends the first round. False when nobody is listed, and so there is no need for a second. */
bool suspects_choose(Suspects *suspects);

/* The second round. */
void suspects_examine(Suspects *suspects, const Session *session);

/* A new array with the rows that docs/robots.md describes, most worth blocking first. `spell_agent`
 * makes new UTF-8 text of an agent's bytes. */
json_t *suspects_report(const Suspects *suspects, char *(*spell_agent)(const char *agent));
