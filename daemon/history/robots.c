#include "daemon/history/robots.h"

#include <glib.h>
#include <string.h>

#include "daemon/history/robot_patterns.h"
#include "store/path.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_."
constexpr int PAIR_CLASSES = 64;

typedef struct {
    const char *original;
    char *lowered;
    uint64_t pairs[PAIR_CLASSES]; /* which characters follow which, to rule patterns out quickly */
} Agent;

static bool has_pair(const Agent *agent, const char *pair)
{
    return agent->pairs[(unsigned char)pair[0] % PAIR_CLASSES] >>
               ((unsigned char)pair[1] % PAIR_CLASSES) &
           1;
}

static char *find(const Agent *agent, const char *text)
{
    return has_pair(agent, text) && has_pair(agent, text + 1) ? strstr(agent->lowered, text)
                                                              : nullptr;
}

static bool has_any(const Agent *agent, const char *const *texts)
{
    while (*texts && !find(agent, *texts))
        texts++;
    return *texts != nullptr;
}

static void prepare(Agent *agent)
{
    for (const unsigned char *at = (const unsigned char *)agent->lowered; *at; at++)
        agent->pairs[at[0] % PAIR_CLASSES] |= UINT64_C(1) << at[1] % PAIR_CLASSES;
    for (const char *const *text = ROBOT_FALSE_FRIENDS; *text; text++)
        for (char *found; (found = find(agent, *text));)
            memset(found, '_', strlen(*text));
    /* "bot" ends a robot's name; in the middle of a word it is Abbott or a bottle. */
    for (char *found = agent->lowered; (found = strstr(found, "bot")); found++) {
        char next = agent->original[found - agent->lowered + strlen("bot")];
        if (g_ascii_islower(next) && next != 's')
            *found = '_';
    }
}

static bool is_name_character(char character)
{
    return character && strchr(NAME_CHARACTERS, character);
}

/* Names the robot after the word at `offset`, or the next one. */
static void name_after_word(const Agent *agent, size_t offset, Robot *robot)
{
    const char *word = agent->original + offset;
    word += strcspn(word, NAME_CHARACTERS);
    while (word > agent->original && is_name_character(word[-1]))
        word--;
    g_strlcpy(robot->name, *word ? word : "(no name)",
              *word ? MIN(strspn(word, NAME_CHARACTERS) + 1, ROBOT_NAME_SIZE) : ROBOT_NAME_SIZE);
}

/* Where an agent that does not pose as a browser has its name; nullptr when it does pose as one. */
static const char *own_name(const Agent *agent)
{
    const char *compatible = find(agent, "compatible");
    if (compatible && !has_any(agent, ROBOT_COMPATIBLE_BROWSERS))
        return g_str_has_prefix(agent->lowered, "mozilla") ? compatible + strlen("compatible")
                                                           : agent->lowered;
    /* Markup or code in place of a name declares nothing: its behaviour will have to tell. */
    bool garbled = strpbrk(agent->lowered, "<>'\"") != nullptr;
    return garbled || has_any(agent, ROBOT_BROWSER_MARKS) ? nullptr : agent->lowered;
}

/* A web or mail address shows that it is a robot, but a word before it is the better name. */
static const char *name_near(const Agent *agent, const char *sign)
{
    const char *scheme = find(agent, "://");
    bool in_address = *sign == '@' || (scheme && sign + strlen("https") >= scheme);
    if (!in_address)
        return sign;
    const char *own = own_name(agent);
    return own ? own : scheme ? scheme : sign;
}

/* A sign inside a long run of letters and digits is a coincidence in some id. */
static bool is_in_identifier(const Agent *agent, const char *sign)
{
    while (sign > agent->lowered && g_ascii_isalnum(sign[-1]))
        sign--;
    return strspn(sign, G_CSET_a_2_z G_CSET_DIGITS) >= ROBOT_NAME_SIZE;
}

/* Returns the end of the list, and leaves `*sign` nullptr, when the agent has none of them. */
static const RobotPattern *first_pattern(const Agent *agent, const RobotPattern *patterns,
                                         const char **sign)
{
    for (; patterns->text; patterns++) {
        const char *found = find(agent, patterns->text);
        if (found && !is_in_identifier(agent, found)) {
            *sign = found;
            break;
        }
    }
    return patterns;
}

bool robots_identify(const char *text, Robot *robot)
{
    if (!*text)
        return false;
    g_autofree char *lowered = g_ascii_strdown(text, -1);
    Agent agent = {.original = text, .lowered = lowered};
    prepare(&agent);

    const char *sign = nullptr, *hint = nullptr;
    const RobotPattern *pattern = first_pattern(&agent, ROBOT_PATTERNS, &sign);
    if (!pattern->name && (sign || !has_any(&agent, ROBOT_HANDHELD_MARKS))) {
        /* A hint also tells the kind of a robot that has only called itself a bot. */
        const RobotPattern *hinted = first_pattern(&agent, ROBOT_HINTS, &hint);
        if (!sign || (hint && strcmp(pattern->kind, "tool") == 0))
            pattern = hinted;
        sign = sign ? sign : hint ? hint : strchr(lowered, '@');
    }
    const char *name = sign ? name_near(&agent, sign) : own_name(&agent);
    if (!name)
        return false;
    robot->kind = pattern->text ? pattern->kind : "tool";
    if (pattern->name || strcmp(text, "-") == 0)
        g_strlcpy(robot->name, pattern->name ? pattern->name : "(no agent)", ROBOT_NAME_SIZE);
    else
        name_after_word(&agent, (size_t)(name - lowered), robot);
    robot->id = path_id_extend(page_hash(robot->kind), page_hash(robot->name));
    return true;
}
