/* Where people's sessions come from, and which of the hosts that refer are the site's own. */
#pragma once

#include "store/session.h"
#include "store/tally.h"

#define REFERRER_NONE "(direct)"

/* Enough for any name that the DNS allows. */
typedef struct {
    char text[256];
    size_t length;
} HostName;

/* In lower case and without its port; REFERRER_NONE when there is no host. */
void referrer_host(const char *referrer, HostName *host);

/* The first page view of a person's session; nullptr for a robot, or without one. */
const SessionHit *referrers_entry(const Session *session);

/* A day's tally counts sessions. "HOST PAGE" has those that HOST sent to their first PAGE, and
 * "HOST" alone those in which HOST was seen to be the site itself. */
constexpr int REFERRERS_WIDTH = 1;

/* `key` is scratch space. */
void referrers_add(Tally *tally, const Session *session, GString *key);
void referrers_trim(Tally *tally);

/* Gives the host of a key, and sets `page` to its page or to nullptr. */
Span referrers_split(Span key, const char **page);

/* Many logs name no host, so the site's own are learnt from the rows of such tallies. */
Tally *own_hosts_new();
void own_hosts_learn(Tally *hosts, Span key, uint64_t sessions);
bool own_hosts_include(Tally *hosts, Span host);
