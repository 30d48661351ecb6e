/* The requests, referrers and agents that a session reader has met, numbered across blocks, with
 * the page and robot rules applied once to each. */
#pragma once

#include "daemon/history/census.h"
#include "daemon/history/options.h"
#include "store/dictionary.h"
#include "store/session.h"

/* What an agent's text says. */
typedef struct {
    Robot robot; /* its kind is nullptr when it declares none */
    bool listed; /* in bots.agents */
} Claim;

typedef struct {
    const HistoryOptions *options;
    const Census *crowd; /* of the pages of a day with too many requests to keep; else nullptr */
    Dictionary requests; /* as blocks store them */
    GArray *described;   /* a Request for each */
    Dictionary referrers;
    GPtrArray *referrer_texts;
    GArray *referrer_hosts; /* see Session */
    Dictionary agents;
    GArray *claims; /* a Claim for each */

    GStringChunk *text;
    GString *scratch;
} Names;

void names_init(Names *names, const HistoryOptions *options, const Census *crowd);
void names_destroy(Names *names);

/* How many there are of all kinds. */
size_t names_count(const Names *names);

/* Applies the page rules. `path` must have a NUL after it, and last as long as the result. */
Request names_describe(Names *names, Span method, Span host, Span path);

/* The page_hash of a request's page. It keeps nothing. */
uint64_t names_page_id(Names *names, Span request);

uint32_t names_add_request(Names *names, Span request);
uint32_t names_add_referrer(Names *names, Span referrer);
uint32_t names_add_agent(Names *names, Span agent);
