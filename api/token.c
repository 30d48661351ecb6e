#include "api/token.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>

constexpr int MIN_LENGTH = 8;
constexpr int MAX_LENGTH = 1024;
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SCHEME "Bearer "

struct Token {
    unsigned char digest[crypto_hash_sha256_BYTES];
};

static Token digest_of(const char *text)
{
    Token token;
    crypto_hash_sha256(token.digest, (const unsigned char *)text, strlen(text));
    return token;
}

static bool read_start(const char *path, char *text, size_t size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    text[fread(text, 1, size - 1, file)] = '\0';
    bool was_read = !ferror(file);
    return fclose(file) == 0 && was_read;
}

static bool is_usable(const char *text)
{
    size_t length = 0;
    while (g_ascii_isprint(text[length]))
        length++;
    return !text[length] && length >= MIN_LENGTH && length <= MAX_LENGTH;
}

Token *token_load(const char *setting, const char *path, GError **error)
{
    char content[2 * MAX_LENGTH];
    if (!read_start(path, content, sizeof content)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: cannot read %s: %s", setting,
                    path, g_strerror(errno));
        return nullptr;
    }
    size_t mark = g_str_has_prefix(content, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    const char *text = g_strstrip(content + mark);
    if (!is_usable(text)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: %s must hold one line of %d to %d ASCII characters, such as "
                    "\"openssl rand -hex 32\" prints",
                    setting, path, MIN_LENGTH, MAX_LENGTH);
        return nullptr;
    }
    Token token = digest_of(text);
    return g_memdup2(&token, sizeof token);
}

void token_free(Token *token)
{
    g_free(token);
}

bool token_equals(const Token *token, const Token *other)
{
    return sodium_memcmp(token->digest, other->digest, sizeof token->digest) == 0;
}

bool token_matches(const Token *token, const char *authorization)
{
    if (!authorization || g_ascii_strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return false;
    g_autofree char *text = g_strdup(authorization + strlen(SCHEME));
    Token offered = digest_of(g_strstrip(text));
    return token_equals(token, &offered);
}
