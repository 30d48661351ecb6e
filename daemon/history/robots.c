#include "daemon/history/robots.h"

#include <glib.h>
#include <string.h>

/* In lower case. A browser's agent holds none of these. */
static const char *const signs[] = {
    "bot",  "crawl",   "spider",  "slurp",   "scrap",    "fetch",     "http",
    "www.", "@",       "monitor", "uptime",  "check",    "scan",      "feed",
    "rss",  "curl",    "wget",    "python",  "java/",    "perl",      "ruby",
    "php",  "library", "archive", "preview", "headless", "wordpress", "validator",
};

bool robots_declared(const char *agent)
{
    if (strcmp(agent, "-") == 0)
        return true;
    g_autofree char *lowered = g_ascii_strdown(agent, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(lowered, signs[i]))
            return true;
    return false;
}
