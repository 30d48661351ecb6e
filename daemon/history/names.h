/* The requests, referrers and agents that a session reader has met, numbered across blocks, with
 * the page and robot rules applied once to each. */
#pragma once

#include "daemon/history/options.h"
#include "store/dictionary.h"
#include "store/session.h"

typedef struct {
    const HistoryOptions *options;
    Dictionary requests; /* as blocks store them */
    GArray *described;   /* a Request for each */
    Dictionary referrers;
    GPtrArray *referrer_texts;
    Dictionary agents;
    GArray *declared; /* a bool for each: its text declares a robot, or bots.agents names it */

    GStringChunk *text;
    GString *scratch;
} Names;

void names_init(Names *names, const HistoryOptions *options);
void names_destroy(Names *names);

/* How many there are of all kinds. */
size_t names_count(const Names *names);

uint32_t names_add_request(Names *names, Span request);
uint32_t names_add_referrer(Names *names, Span referrer);
uint32_t names_add_agent(Names *names, Span agent);
