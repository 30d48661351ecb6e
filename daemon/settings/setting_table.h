/* Every setting, declared once. Each table ends with an entry of zeros. */
#pragma once

#include "daemon/settings/setting_types.h"

typedef struct {
    const char *key;
    const SettingType *type;
    size_t offset;        /* of its field in Settings, or in its section's struct */
    const char *fallback; /* nullptr leaves the field at 0, for the module to choose */
    const SettingLimits *limits;
} Setting;

/* A section that may come many times, each with a name: [site shop.example.com]. Its struct begins
 * with that name, as a char *. */
typedef struct {
    const char *word;
    const Setting *settings;
    size_t size;
    size_t offset; /* in Settings, of the GPtrArray of them */
} NamedSection;

extern const Setting SETTINGS[];
extern const NamedSection NAMED_SECTIONS[];
