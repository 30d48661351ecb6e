#include "daemon/history/pages.h"

constexpr int SHORTEST_HEX_ID = 16;
constexpr int UUID_LENGTH = 36;
constexpr int LONGEST_CHARACTER = 4;

/* Reads one byte of `*text`, which may be spelled as an escape. */
static unsigned char next_byte(Span *text, bool *escaped)
{
    const char *at = text->data;
    *escaped =
        at[0] == '%' && text->length >= 3 && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2]);
    size_t taken = *escaped ? 3 : 1;
    *text = (Span){at + taken, text->length - taken};
    return (unsigned char)(*escaped ? g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2])
                                    : at[0]);
}

/* Moves a non-ASCII character from `*text` to `page`, if a valid one starts there. */
static bool take_character(Span *text, GString *page)
{
    char bytes[LONGEST_CHARACTER];
    Span rest = *text;
    bool escaped;
    for (gssize length = 1; length <= LONGEST_CHARACTER && rest.length > 0; length++) {
        bytes[length - 1] = (char)next_byte(&rest, &escaped);
        if (!g_utf8_validate_len(bytes, (gsize)length, nullptr))
            continue;
        if (g_unichar_iscntrl(g_utf8_get_char(bytes)))
            return false;
        g_string_append_len(page, bytes, length);
        *text = rest;
        return true;
    }
    return false;
}

/* Gives each byte one spelling, so that the result is printable UTF-8 with no space. */
static void append_canonical(GString *page, Span text)
{
    static const char hex[] = "0123456789ABCDEF";
    size_t plain = 0;
    while (plain < text.length && text.data[plain] > ' ' && text.data[plain] <= '~' &&
           text.data[plain] != '%')
        plain++;
    g_string_append_len(page, text.data, (gssize)plain);
    if (plain > 0)
        text = (Span){text.data + plain, text.length - plain};
    while (text.length > 0) {
        Span rest = text;
        bool escaped;
        unsigned char byte = next_byte(&rest, &escaped);
        if (byte >= 0x80 && take_character(&text, page))
            continue;
        text = rest;
        bool unreserved = g_ascii_isalnum(byte) || (byte && strchr("-._~", byte));
        if (unreserved || (!escaped && g_ascii_isgraph(byte)))
            g_string_append_c(page, (char)byte);
        else
            g_string_append_len(page, (char[]){'%', hex[byte >> 4], hex[byte & 15]}, 3);
    }
}

static bool is_identifier(const char *segment, size_t length)
{
    if (length < SHORTEST_HEX_ID)
        return false;
    bool uuid = length == UUID_LENGTH && segment[8] == '-';
    bool letter = false;
    for (size_t i = 0; i < length; i++) {
        bool dash = uuid && (i == 8 || i == 13 || i == 18 || i == 23);
        if (dash ? segment[i] != '-' : !g_ascii_isxdigit(segment[i]))
            return false;
        letter |= g_ascii_isalpha(segment[i]);
    }
    return uuid || letter;
}

/* `start` is the slash that the path begins with. */
static void replace_identifiers(GString *page, size_t start)
{
    char *out = page->str + start;
    const char *in = out;
    while (*in == '/') {
        size_t length = strcspn(++in, "/?");
        Span segment = is_identifier(in, length) ? span_of(":id") : (Span){in, length};
        *out++ = '/';
        out = (char *)memmove(out, segment.data, segment.length) + segment.length;
        in += length;
    }
    g_string_erase(page, out - page->str, in - out);
}

static void normalise(Span host, Span path, GString *page)
{
    g_string_truncate(page, 0);
    append_canonical(page, host);
    size_t start = page->len;
    if (path.length == 0 || path.data[0] != '/')
        g_string_append_c(page, '/');
    append_canonical(page, path);
    replace_identifiers(page, start);
}

char *page_from_user(const char *text)
{
    const char *scheme = g_uri_peek_scheme(text);
    const char *rest = scheme && g_str_has_prefix(text + strlen(scheme), "://")
                           ? text + strlen(scheme) + strlen("://")
                           : text;
    size_t host_length = strcspn(rest, "/");
    if (rest == text && !rest[host_length])
        host_length = 0;
    g_autofree char *host = g_ascii_strdown(rest, (gssize)host_length);
    char *port = strrchr(host, ':');
    if (port && !strchr(port, ']'))
        *port = '\0';
    const char *path = rest + host_length;
    GString *page = g_string_new(nullptr);
    if (*text == '*')
        append_canonical(page, span_of(text)); /* the star may stand for the host, or for more */
    else
        normalise(span_of(host), (Span){path, strcspn(path, "#")}, page);
    return g_string_free(page, false);
}

const char *page_path(const char *page)
{
    return strchrnul(page, '/');
}

char *page_section(const char *page)
{
    const char *end = page_path(page);
    end += *end ? 1 + strcspn(end + 1, "/?") : 0;
    size_t length = (size_t)(end - page);
    char *glob = g_malloc(length + sizeof "/*");
    g_stpcpy(mempcpy(glob, page, length), *end == '/' ? "/*" : "");
    return glob;
}

static bool ends_glob(char letter)
{
    return letter == '\0' || letter == ' ';
}

/* Unlike GLib's and libc's globs, ? and [ stand for themselves here: pages hold both. */
static bool glob_fits(const char *glob, Span text)
{
    const char *at = text.data, *end = at + text.length;
    const char *after_star = nullptr, *retry = nullptr;
    while (at < end) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = at;
        } else if (*glob == *at) {
            glob++;
            at++;
        } else if (after_star &&
                   (retry = memchr(retry + 1, *after_star, (size_t)(end - retry - 1)))) {
            glob = after_star;
            at = retry;
        } else {
            return after_star && ends_glob(*after_star);
        }
    }
    return ends_glob(glob[strspn(glob, "*")]);
}

bool page_matches(const char *glob, const char *page)
{
    while (!glob_fits(glob, span_of(*glob == '/' ? page_path(page) : page))) {
        const char *space = strchr(glob, ' ');
        if (!space)
            return false;
        glob = space + 1;
    }
    return true;
}

/* A page's name as the rules see it: a kept query does not hide it from them. */
typedef struct {
    Span whole;
    Span bare; /* without the query */
    size_t host_length;
} RuleSubject;

static RuleSubject rule_subject(const char *page)
{
    return (RuleSubject){span_of(page), {page, strcspn(page, "?")}, strcspn(page, "/?")};
}

static bool rule_fits(const char *glob, const RuleSubject *page)
{
    Span text =
        page->whole.length > page->bare.length && strchr(glob, '?') ? page->whole : page->bare;
    /* Most rules fail at their last letter, which spares the search for what follows a star. */
    size_t length = strlen(glob);
    if (length > 0 && text.length > 0 && glob[length - 1] != '*' &&
        glob[length - 1] != text.data[text.length - 1])
        return false;
    size_t skipped = *glob == '/' ? page->host_length : 0;
    return glob_fits(glob, (Span){text.data + skipped, text.length - skipped});
}

static bool is_included(char *const *rules, const char *method, const RuleSubject *page)
{
    size_t length = strlen(method);
    for (; *rules; rules++)
        if (strncmp(*rules, method, length) == 0 && (*rules)[length] == ' ' &&
            rule_fits(*rules + length + 1, page))
            return true;
    return false;
}

static bool is_ignored(char *const *globs, const RuleSubject *page)
{
    for (; *globs; globs++)
        if (rule_fits(*globs, page))
            return true;
    return false;
}

static bool is_asset(char *const *extensions, const RuleSubject *page)
{
    Span name = page->bare;
    if (!memchr(name.data + page->host_length, '.', name.length - page->host_length))
        return false;
    for (; *extensions; extensions++) {
        size_t length = strlen(*extensions);
        if (name.length > page->host_length + length &&
            name.data[name.length - length - 1] == '.' &&
            g_ascii_strncasecmp(name.data + name.length - length, *extensions, length) == 0)
            return true;
    }
    return false;
}

PageRewrite *page_rewrite_parse(const char *text, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\s+(?:[=-]>\\s+)?", text, 0, 0);
    if (g_strv_length(parts) != 2) {
        g_set_error(error, G_REGEX_ERROR, G_REGEX_ERROR_REPLACE,
                    "a rule is a regular expression, a space and its replacement");
        return nullptr;
    }
    if (!g_regex_check_replacement(parts[1], nullptr, error))
        return nullptr;
    GRegex *pattern = g_regex_new(parts[0], G_REGEX_OPTIMIZE, 0, error);
    if (!pattern)
        return nullptr;
    PageRewrite *rewrite = g_new(PageRewrite, 1);
    *rewrite = (PageRewrite){pattern, g_strdup(parts[1])};
    return rewrite;
}

void page_rewrite_free(PageRewrite *rewrite)
{
    g_regex_unref(rewrite->pattern);
    g_free(rewrite->replacement);
    g_free(rewrite);
}

/* A rule is tried on the path, and on the name with its host when the path does not match. */
static bool apply_rewrite(const PageRewrite *rewrite, GString *page)
{
    const char *subject = page_path(page->str);
    if (!g_regex_match(rewrite->pattern, subject, 0, nullptr))
        subject = subject == page->str ? nullptr : page->str;
    g_autofree char *replaced = subject ? g_regex_replace(rewrite->pattern, subject, -1, 0,
                                                          rewrite->replacement, 0, nullptr)
                                        : nullptr;
    if (!replaced || strcmp(replaced, subject) == 0)
        return false;
    bool path_only = *subject == '/';
    g_string_truncate(page, (size_t)(subject - page->str));
    if (path_only ? *replaced != '/' : !strchr(replaced, '/'))
        g_string_append_c(page, '/');
    append_canonical(page, span_of(replaced));
    return true;
}

RequestKind page_of_request(const HistoryOptions *options, const char *method, Span host, Span path,
                            GString *page)
{
    if (path.length == 0 && strcmp(method, "GET") != 0) { /* CONNECT, or not HTTP */
        g_string_truncate(page, 0);
        return REQUEST_OTHER;
    }
    normalise(host, path, page);
    RuleSubject subject = rule_subject(page->str);
    bool asset = is_asset(options->assets, &subject);
    bool included = is_included(options->include, method, &subject);
    bool ignored = !asset && is_ignored(options->ignore, &subject);

    bool rewritten = false;
    for (guint i = 0; i < options->rewrites->len; i++)
        rewritten |= apply_rewrite(options->rewrites->pdata[i], page);
    if (rewritten) {
        /* A glob may name the page as it was requested or as it is shown. */
        subject = rule_subject(page->str);
        included |= is_included(options->include, method, &subject);
        ignored |= is_ignored(options->ignore, &subject);
    }
    if (included)
        return REQUEST_PAGE;
    if (strcmp(method, "GET") != 0)
        return REQUEST_OTHER;
    return asset ? REQUEST_ASSET : ignored ? REQUEST_IGNORED : REQUEST_PAGE;
}
