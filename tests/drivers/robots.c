/* For each user agent on standard input, prints "KIND NAME", or "-" when it declares no robot. */
#include <glib.h>
#include <stdio.h>

#include "daemon/history/robots.h"

int main()
{
    g_autofree char *line = nullptr;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        Robot robot;
        if (robots_identify(g_strchomp(line), &robot))
            printf("%s %s\n", robot.kind, robot.name);
        else
            puts("-");
    }
    return 0;
}
