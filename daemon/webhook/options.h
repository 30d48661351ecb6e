/* The alert.* settings. */
#pragma once

#include "daemon/settings/setting_types.h"

typedef struct {
    char *url;    /* nullptr for none. A secret: it goes into no message, answer or database. */
    char **kinds; /* in lower case; empty for all */
} WebhookOptions;

extern const SettingType setting_webhook_url;
extern const SettingType setting_webhook_kinds;
