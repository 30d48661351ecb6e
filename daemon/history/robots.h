/* User agents that declare a robot or a tool. */
#pragma once

#include "store/session.h"

/* Tells whether this agent declares a robot, and if so fills in `robot`. "-" declares one; "", from
 * a format that logs no agent, declares nothing. Any thread may call it. It is slow enough to be
 * worth asking once per distinct agent. */
bool robots_identify(const char *text, Robot *robot);
