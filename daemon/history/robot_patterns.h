/* The text that robots.c looks for in a user agent. Every pattern is in lower case and at least
 * three characters long, and each list ends with a nullptr pattern. */
#pragma once

typedef struct {
    const char *text;
    const char *name; /* nullptr when the word that holds the text is the name */
    const char *kind;
} RobotPattern;

/* Well-known robots, and then sure signs of any robot. */
extern const RobotPattern ROBOT_PATTERNS[];

/* Weaker signs. They do not count on a handheld device, where a browser inside an app adds the
 * app's name, whatever that is. */
extern const RobotPattern ROBOT_HINTS[];
extern const char *const ROBOT_HANDHELD_MARKS[];

/* Parts of browsers' and devices' names that look like a sign, and are none. */
extern const char *const ROBOT_FALSE_FRIENDS[];

/* What a browser or an app says of its engine or device. */
extern const char *const ROBOT_BROWSER_MARKS[];

/* The browsers that call themselves "compatible". */
extern const char *const ROBOT_COMPATIBLE_BROWSERS[];
