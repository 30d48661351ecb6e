/* User agents that declare a robot or a tool. */
#pragma once

#include <stdbool.h>

/* Any thread may call it. It is slow enough to be worth asking once per distinct agent.
 * "-" declares a robot; "", from a format that logs no agent, declares nothing. */
bool robots_declared(const char *agent);
