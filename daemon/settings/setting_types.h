/* The kinds of value that a setting can have: how each is read, and how it is freed. */
#pragma once

#include <glib.h>

#define SETTINGS_ERROR (settings_error_quark())
GQuark settings_error_quark();

typedef struct {
    double least, most;         /* for numbers and durations */
    const char *const *choices; /* ended by nullptr */
} SettingLimits;

typedef struct {
    /* Sets `*field`. An error says what is wrong with the text, without naming the key. */
    bool (*read)(const char *text, const SettingLimits *limits, void *field, GError **error);
    GDestroyNotify free; /* of the pointer in the field; nullptr when it holds a number */
} SettingType;

extern const SettingType setting_integer;  /* int64_t */
extern const SettingType setting_real;     /* double */
extern const SettingType setting_share;    /* double, from 50% or 0.5 */
extern const SettingType setting_duration; /* int64_t seconds, from 90s, 30m, 1h or 2d */
extern const SettingType setting_days;     /* int64_t, from 90 or 90d; 0 from "forever" */
extern const SettingType setting_choice;   /* int64_t: the index of the choice */
extern const SettingType setting_text;     /* char * */
extern const SettingType setting_format;   /* char *, a log format */
extern const SettingType setting_zone;     /* Calendar * */

/* Lists. Commas separate their items, and the first five give char **. */
extern const SettingType setting_files;
extern const SettingType setting_words;
extern const SettingType setting_extensions;
extern const SettingType setting_globs;
extern const SettingType setting_alternatives; /* char *: globs as one, for page_matches */
extern const SettingType setting_requests;     /* "METHOD glob" */
extern const SettingType setting_phrases;      /* char **: a comma in brackets or quotes stays */
extern const SettingType setting_networks;     /* a GArray of AddressRange */
extern const SettingType setting_rewrites;     /* a GPtrArray of PageRewrite; "; " separates them */

/* How to write one item of a setting_phrases so that it is read as `text`, or as the longest part
 * of it that can be typed. The caller frees it. */
char *setting_spell_phrase(const char *text);
