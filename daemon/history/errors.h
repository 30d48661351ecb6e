/* A day's answers of 400 and above, by "STATUS PAGE REFERRER". The last two may be empty. */
#pragma once

#include "store/session.h"
#include "store/tally.h"

enum {
    ERRORS_HITS,
    ERRORS_SESSIONS, /* not robots; each under the referrer with which it first met the error */
    ERRORS_WIDTH,
};

/* `key` is scratch space. */
void errors_add(Tally *tally, const Session *session, GString *key);
void errors_trim(Tally *tally);

/* Where the referrer begins in a key. A space stands before it. */
const char *errors_referrer(const char *key);
