#include "daemon/settings/setting_types.h"

#include <math.h>

#include "daemon/history/pages.h"
#include "daemon/ingest/format.h"

G_DEFINE_QUARK(cleopatra_settings, settings_error)

G_GNUC_PRINTF(2, 3) static bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(SETTINGS_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

static bool read_integer(const char *text, const SettingLimits *limits, void *field, GError **error)
{
    return g_ascii_string_to_signed(text, 10, (gint64)limits->least, (gint64)limits->most, field,
                                    nullptr) ||
           refuse(error, "\"%s\" is not a whole number from %.0f to %.0f", text, limits->least,
                  limits->most);
}

static bool read_real(const char *text, const SettingLimits *limits, void *field, GError **error)
{
    char *end;
    double value = *(double *)field = g_ascii_strtod(text, &end);
    return (end > text && !*end && value >= limits->least && value <= limits->most) ||
           refuse(error, "\"%s\" is not a number from %g to %g", text, limits->least, limits->most);
}

static bool read_share(const char *text, [[maybe_unused]] const SettingLimits *limits, void *field,
                       GError **error)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    bool percent = g_str_equal(end + strspn(end, " "), "%");
    double share = *(double *)field = percent ? value / 100 : value;
    return ((percent || !*end) && share >= 0.01 && share <= 1) ||
           refuse(error, "\"%s\" is not a share from 1%% to 100%%, such as 50%%", text);
}

static const struct {
    const char *word;
    double seconds;
} time_units[] = {{"seconds", 1},  {"secs", 1},   {"minutes", 60}, {"mins", 60},
                  {"hours", 3600}, {"hrs", 3600}, {"days", 86400}, {"weeks", 604800}};

/* Takes any start of a unit's name: h, hour, hours. 0 when there is no such unit. */
static double read_unit(const char **text)
{
    const char *word = *text + strspn(*text, " ");
    size_t length = 0;
    while (g_ascii_isalpha(word[length]))
        length++;
    *text = word + length;
    for (size_t i = 0; length > 0 && i < G_N_ELEMENTS(time_units); i++)
        if (g_ascii_strncasecmp(word, time_units[i].word, length) == 0)
            return time_units[i].seconds;
    return 0;
}

static bool read_duration(const char *text, const SettingLimits *limits, void *field,
                          GError **error)
{
    double seconds = 0;
    const char *rest = strcmp(text, "0") == 0 ? "" : text;
    bool valid = *text;
    while (valid && *rest) {
        char *end;
        double number = g_ascii_strtod(rest, &end);
        valid = end > rest && number >= 0;
        rest = end;
        double unit = read_unit(&rest);
        valid = valid && unit > 0;
        seconds += number * unit;
    }
    if (!valid)
        return refuse(error, "\"%s\" is not a time with a unit, such as 90s, 30m, 1h or 2d", text);
    if (!(seconds >= limits->least && seconds <= limits->most))
        return refuse(error, "\"%s\" is not from %.0fs to %.0fd", text, limits->least,
                      limits->most / SECONDS_PER_DAY);
    *(int64_t *)field = llround(seconds);
    return true;
}

static bool read_days(const char *text, const SettingLimits *limits, void *field, GError **error)
{
    *(int64_t *)field = 0;
    if (g_regex_match_simple("^(for ?ever)?$", text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return true;
    g_auto(GStrv) number =
        g_regex_split_simple(" *d(?:ays?)?$", text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return (number[0] && read_integer(number[0], limits, field, nullptr)) ||
           refuse(error, "\"%s\" is neither a number of days, such as 90, nor forever", text);
}

static bool read_choice(const char *text, const SettingLimits *limits, void *field, GError **error)
{
    for (int64_t i = 0; limits->choices[i]; i++) {
        if (g_ascii_strcasecmp(text, limits->choices[i]) == 0) {
            *(int64_t *)field = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)limits->choices);
    return refuse(error, "\"%s\" is not one of %s", text, choices);
}

static bool read_text(const char *text, [[maybe_unused]] const SettingLimits *limits, void *field,
                      [[maybe_unused]] GError **error)
{
    *(char **)field = g_strdup(text);
    return true;
}

static bool read_format(const char *text, const SettingLimits *limits, void *field, GError **error)
{
    return format_check(text, error) && read_text(text, limits, field, error);
}

static bool read_zone(const char *text, [[maybe_unused]] const SettingLimits *limits, void *field,
                      GError **error)
{
    *(Calendar **)field = calendar_new(g_ascii_strcasecmp(text, "UTC") == 0 ? "UTC" : text);
    return *(Calendar **)field ||
           refuse(error, "\"%s\" is not a time zone; write a name such as Europe/Paris or UTC",
                  text);
}

/* The items between matches of `separator`, without blanks or double quotes around them. Within
 * such quotes, two stand for one. */
static char **split(const char *separator, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(separator, text, G_REGEX_RAW, 0);
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (char **part = parts; *part; part++) {
        char *item = g_strstrip(*part);
        size_t length = strlen(item);
        bool quoted = length >= 2 && item[0] == '"' && item[length - 1] == '"';
        g_autoptr(GString) bare = g_string_new_len(item + quoted, (gssize)length - 2L * quoted);
        if (quoted)
            g_string_replace(bare, "\"\"", "\"", 0);
        if (bare->len > 0)
            g_strv_builder_add(items, bare->str);
    }
    return g_strv_builder_end(items);
}

#define BETWEEN_WORDS "[,;\\s]+"

/* Makes a separator of what follows it, except inside double quotes. */
#define OUTSIDE_QUOTES "\"[^\"]*\"(*SKIP)(*FAIL)|"

static bool read_words(const char *text, [[maybe_unused]] const SettingLimits *limits, void *field,
                       [[maybe_unused]] GError **error)
{
    *(char ***)field = split(BETWEEN_WORDS, text);
    return true;
}

static bool read_files(const char *text, [[maybe_unused]] const SettingLimits *limits, void *field,
                       [[maybe_unused]] GError **error)
{
    *(char ***)field = split(OUTSIDE_QUOTES "[,;]|\\s(?=/)", text);
    return true;
}

#define BETWEEN_PHRASES OUTSIDE_QUOTES "\\([^()]*\\)(*SKIP)(*FAIL)|,"

static bool read_phrases(const char *text, [[maybe_unused]] const SettingLimits *limits,
                         void *field, [[maybe_unused]] GError **error)
{
    *(char ***)field = split(BETWEEN_PHRASES, text);
    return true;
}

/* The longest stretch that is valid UTF-8, with no control character and no comment. */
static GString *longest_typable(const char *text)
{
    const char *best = text, *start = text;
    ptrdiff_t longest = 0;
    for (const char *at = text; *at;) {
        gunichar character = g_utf8_get_char_validated(at, -1);
        if (!g_unichar_validate(character) || g_unichar_iscntrl(character) ||
            (character == '#' && at > text && at[-1] == ' ')) {
            start = ++at;
            continue;
        }
        at = g_utf8_next_char(at);
        if (at - start > longest) {
            best = start;
            longest = at - start;
        }
    }
    return g_string_new_len(best, longest);
}

char *setting_spell_phrase(const char *text)
{
    GString *phrase = longest_typable(text);
    /* An open bracket must not take in the phrase that follows it in a list. */
    g_autofree char *listed = g_strconcat(phrase->str, ",)", nullptr);
    g_auto(GStrv) items = split(BETWEEN_PHRASES, listed);
    if (strchr(phrase->str, '"') || phrase->str[0] == '\'' ||
        g_strcmp0(items[0], phrase->str) != 0) {
        g_string_replace(phrase, "\"", "\"\"", 0);
        /* Without the comma, the quotes could be taken for those around a whole value. */
        g_string_append(g_string_prepend_c(phrase, '"'), "\",");
    }
    return g_string_free(phrase, false);
}

/* Splits a list, and replaces each item by what `tidy` makes of it. */
static char **split_and_tidy(const char *separator, const char *text, char *(*tidy)(const char *))
{
    char **items = split(separator, text);
    for (char **item = items; *item; item++) {
        g_autofree char *untidy = *item;
        *item = tidy(untidy);
    }
    return items;
}

static char *tidy_extension(const char *text)
{
    return g_strdup(text + strspn(text, "*."));
}

static bool read_extensions(const char *text, [[maybe_unused]] const SettingLimits *limits,
                            void *field, [[maybe_unused]] GError **error)
{
    *(char ***)field = split_and_tidy(BETWEEN_WORDS, text, tidy_extension);
    return true;
}

static bool read_globs(const char *text, [[maybe_unused]] const SettingLimits *limits, void *field,
                       [[maybe_unused]] GError **error)
{
    *(char ***)field = split_and_tidy(BETWEEN_WORDS, text, page_from_user);
    return true;
}

static bool read_alternatives(const char *text, [[maybe_unused]] const SettingLimits *limits,
                              void *field, GError **error)
{
    g_auto(GStrv) globs = split_and_tidy(BETWEEN_WORDS, text, page_from_user);
    *(char **)field = g_strjoinv(" ", globs);
    if (!*globs)
        g_set_error(error, SETTINGS_ERROR, 0, "it needs a page or a glob such as /docs/*");
    return *globs != nullptr;
}

/* With no method, GET is meant. */
static char *tidy_request(const char *text)
{
    size_t length = strcspn(text, " \t");
    const char *rest = text[length] ? text + length + strspn(text + length, " \t") : text;
    g_autofree char *method = text[length] ? g_ascii_strup(text, (gssize)length) : g_strdup("GET");
    g_autofree char *glob = page_from_user(rest);
    return g_strconcat(method, " ", glob, nullptr);
}

static bool read_requests(const char *text, [[maybe_unused]] const SettingLimits *limits,
                          void *field, [[maybe_unused]] GError **error)
{
    *(char ***)field = split_and_tidy("[,;]", text, tidy_request);
    return true;
}

static bool read_networks(const char *text, [[maybe_unused]] const SettingLimits *limits,
                          void *field, GError **error)
{
    GArray *ranges = *(GArray **)field = g_array_new(false, false, sizeof(AddressRange));
    g_auto(GStrv) items = split(BETWEEN_WORDS, g_ascii_strcasecmp(text, "none") == 0 ? "" : text);
    for (char **item = items; *item; item++) {
        AddressRange range;
        if (!address_range_parse(*item, &range))
            return refuse(error, "\"%s\" is not a network such as 192.0.2.0/24", *item);
        g_array_append_val(ranges, range);
    }
    return true;
}

static bool read_rewrites(const char *text, [[maybe_unused]] const SettingLimits *limits,
                          void *field, GError **error)
{
    GPtrArray *rewrites = *(GPtrArray **)field =
        g_ptr_array_new_with_free_func((GDestroyNotify)page_rewrite_free);
    g_auto(GStrv) items = split("[;,](?:\\s|$)", text);
    for (char **item = items; *item; item++) {
        PageRewrite *rewrite = page_rewrite_parse(*item, error);
        if (!rewrite)
            return false;
        g_ptr_array_add(rewrites, rewrite);
    }
    return true;
}

const SettingType setting_integer = {read_integer, nullptr};
const SettingType setting_real = {read_real, nullptr};
const SettingType setting_share = {read_share, nullptr};
const SettingType setting_duration = {read_duration, nullptr};
const SettingType setting_days = {read_days, nullptr};
const SettingType setting_choice = {read_choice, nullptr};
const SettingType setting_text = {read_text, g_free};
const SettingType setting_format = {read_format, g_free};
const SettingType setting_zone = {read_zone, (GDestroyNotify)calendar_free};
const SettingType setting_files = {read_files, (GDestroyNotify)g_strfreev};
const SettingType setting_words = {read_words, (GDestroyNotify)g_strfreev};
const SettingType setting_extensions = {read_extensions, (GDestroyNotify)g_strfreev};
const SettingType setting_globs = {read_globs, (GDestroyNotify)g_strfreev};
const SettingType setting_alternatives = {read_alternatives, g_free};
const SettingType setting_requests = {read_requests, (GDestroyNotify)g_strfreev};
const SettingType setting_phrases = {read_phrases, (GDestroyNotify)g_strfreev};
const SettingType setting_networks = {read_networks, (GDestroyNotify)g_array_unref};
const SettingType setting_rewrites = {read_rewrites, (GDestroyNotify)g_ptr_array_unref};
