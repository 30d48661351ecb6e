/* A bearer token. Only its digest is kept, so no message or answer can show it. */
#pragma once

#include <glib.h>

typedef struct Token Token;

/* Blanks and a byte order mark around the token are ignored. An error names `setting`. */
Token *token_load(const char *setting, const char *path, GError **error);
void token_free(Token *token);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Token, token_free)

bool token_equals(const Token *token, const Token *other);

/* Whether an Authorization header, or nullptr, bears the token. The time taken tells nothing of it.
 */
bool token_matches(const Token *token, const char *authorization);
