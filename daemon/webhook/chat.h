/* Messages that Slack and Mattermost accept, and show as plain text. */
#pragma once

#include <jansson.h>

/* A copy of the UTF-8 `text` in which no chat finds a mention, a link or markup. The two have no
 * escape in common, so each character that could act gives way to one that looks like it. */
char *chat_defuse(const char *text);

/* The JSON to post for a row that has a `text`. The caller frees it. */
char *chat_message(json_t *row, const char *topic, const char *id);
