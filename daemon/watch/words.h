/* Puts a verdict into words. */
#pragma once

#include "daemon/watch/verdict.h"

/* The caller owns the alert's texts. `since` is when the incident that a recovery ends was raised.
 */
Alert words_alert(const Verdict *verdict, WatchScope scope, const char *name, const Moment *moment,
                  Slot since, const Calendar *calendar);
