/* Tells of a change in some directories. It only cuts the delay: it may miss one, and it is silent
 * about a directory that cannot be watched. For the loop's thread alone. */
#pragma once

#include <uv.h>

typedef struct Notifier Notifier;
typedef void NotifierChanged(void *context);

Notifier *notifier_new(uv_loop_t *loop, NotifierChanged *changed, void *context);

/* Calls `changed` at the next change in `directories` (ended by nullptr), and then not until it is
 * armed again: a busy log would otherwise wake the loop for each line. */
void notifier_arm(Notifier *notifier, char *const *directories);

/* The loop must run once more to finish this. */
void notifier_free(Notifier *notifier);
