#include "daemon/classify/arff_date.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    struct tm parts;
    long milliseconds;
    bool afternoon;
} Moment;

/* The first row that fits a run of letters applies. */
static const struct {
    char letter;
    size_t shortest, longest;
    const char *conversion;
} FIELDS[] = {
    {'y', 2, 2, "%y"}, {'y', 1, 9, "%Y"}, {'M', 1, 2, "%m"}, {'M', 3, 9, "%b"}, {'d', 1, 9, "%d"},
    {'E', 1, 9, "%a"}, {'H', 1, 9, "%H"}, {'h', 1, 9, "%I"}, {'m', 1, 9, "%M"}, {'s', 1, 9, "%S"},
    {'z', 1, 9, "%z"}, {'Z', 1, 9, "%z"}, {'X', 1, 3, "%z"},
};

/* Returns the rest of the text, or nullptr. */
static const char *read_field(char letter, size_t run, const char *text, Moment *moment)
{
    if (letter == 'S' && g_ascii_isdigit(*text)) {
        char *rest;
        moment->milliseconds = strtol(text, &rest, 10);
        return moment->milliseconds < 1000 ? rest : nullptr;
    }
    if (letter == 'a') {
        moment->afternoon = g_ascii_strncasecmp(text, "PM", 2) == 0;
        return moment->afternoon || g_ascii_strncasecmp(text, "AM", 2) == 0 ? text + 2 : nullptr;
    }
    if (strchr("zZ", letter) && (g_str_has_prefix(text, "UTC") || g_str_has_prefix(text, "GMT"))) {
        text += strlen("UTC");
        if (*text != '+' && *text != '-')
            return text;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        if (FIELDS[i].letter == letter && run >= FIELDS[i].shortest && run <= FIELDS[i].longest)
            return strptime(text, FIELDS[i].conversion, &moment->parts);
    return nullptr;
}

static bool read_moment(const char *pattern, const char *text, Moment *moment)
{
    bool quoted = false;
    while (*pattern && text) {
        size_t run = 1;
        if (*pattern == '\'' && pattern[1] != '\'') {
            quoted = !quoted;
        } else if (quoted || !g_ascii_isalpha(*pattern)) {
            run += *pattern == '\'';
            text = *text == *pattern ? text + 1 : nullptr;
        } else {
            run = strspn(pattern, (char[]){*pattern, '\0'});
            text = read_field(*pattern, run, text, moment);
        }
        pattern += run;
    }
    /* Like Weka, allow more after the pattern's end. */
    return text != nullptr;
}

bool arff_date_parse(const char *pattern, const char *text, double *milliseconds)
{
    Moment moment = {.parts = {.tm_year = 70, .tm_mday = 1}};
    if (!read_moment(pattern, text, &moment))
        return false;
    if (moment.afternoon && moment.parts.tm_hour < 12)
        moment.parts.tm_hour += 12;
    struct tm asked = moment.parts;
    *milliseconds =
        1000 * (double)(timegm(&moment.parts) - asked.tm_gmtoff) + (double)moment.milliseconds;
    return moment.parts.tm_mday == asked.tm_mday;
}
