#include "daemon/check/rules.h"

#include <stdlib.h>

#include "daemon/check/judge.h"
#include "daemon/history/pages.h"

/* A rule is worth having when it concerns this many page views, and this share of all. */
constexpr int ENOUGH_VIEWS = 30;
constexpr double ENOUGH_SHARE = 0.02;

constexpr int LONGEST_BEAT_SECONDS = 3600;
constexpr int STEADY_BEATS = 3; /* that make a visitor one who polls */

constexpr int ENOUGH_IDS = 30;
constexpr int MOST_VIEWS_PER_ID = 5;
#define SHORTEST_TOKEN 8

constexpr double QUERY_PAGE_SHARE = 0.1;
constexpr int ENOUGH_VALUES = 4;
constexpr int TRIED_PARAMETERS = 32;

#define DIGITS "0123456789"
#define ALPHANUMERIC G_CSET_a_2_z G_CSET_A_2_Z DIGITS
#define PLAIN_CHARACTERS ALPHANUMERIC "/._~:%-"

/* Parameters that tell of the visitor, of a campaign or of a cache, and not of the page. */
#define UNFIT_PARAMETER                                                                            \
    "^(utm_.*|[mp][tck]m?_.*|.*clid|ref.*|source|src|from|campaign|q|s|query|search.*|.*token.*|"  \
    ".*sess.*|sid|.*key|.*mail.*|user.*|uid|pass.*|lang.*|locale|sort.*|order.*|v|ver.*|_.*)$"

typedef struct {
    uint32_t page;
    uint32_t visitor;
    int64_t time;
} View;

typedef struct {
    Judge *judge;
    Tally *pages;  /* the views of each, by name without host */
    GArray *views; /* View, by page, visitor and time */
} Views;

static void views_clear(Views *views)
{
    tally_free(views->pages);
    g_array_unref(views->views);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Views, views_clear)

static void add_view(const Entry *entry, [[maybe_unused]] Span line, void *context)
{
    Views *views = context;
    Verdict verdict = entry->kind == ENTRY_HIT ? judge_hit(views->judge, &entry->hit) : (Verdict){};
    if (!verdict.is_visit)
        return;
    uint64_t *row = tally_row(views->pages, span_of(page_path(verdict.page)));
    ++*row;
    View view = {(uint32_t)(row - tally_row_at(views->pages, 0)), verdict.visitor, entry->hit.time};
    g_array_append_val(views->views, view);
}

static int compare_views(const void *first, const void *second)
{
    const View *a = first, *b = second;
    if (a->page != b->page)
        return a->page < b->page ? -1 : 1;
    if (a->visitor != b->visitor)
        return a->visitor < b->visitor ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

static Views read_views(const Excerpt *excerpt, const ParseOptions *parse,
                        const HistoryOptions *history)
{
    g_autoptr(Judge) judge = judge_new(history);
    Views views = {judge, tally_new(1), g_array_new(false, false, sizeof(View))};
    excerpt_parse(excerpt, parse, add_view, &views);
    g_array_sort(views.views, compare_views);
    views.judge = nullptr;
    return views;
}

static bool matters(const Views *views, uint64_t count)
{
    return count >= ENOUGH_VIEWS && (double)count >= ENOUGH_SHARE * views->views->len;
}

static bool is_plain(const char *page)
{
    return page[strspn(page, PLAIN_CHARACTERS)] == '\0';
}

/* Whether `view` follows the two before it, by the same visitor, after the same pause. */
static bool is_on_the_beat(const View *view)
{
    int64_t pause = view->time - view[-1].time, before = view[-1].time - view[-2].time;
    return view->visitor == view[-2].visitor && pause > 0 && before > 0 &&
           pause <= LONGEST_BEAT_SECONDS && llabs(pause - before) <= 1 + pause / 20;
}

/* A monitor on a page that people read does not make it a polled page. */
static bool is_polled(const View *views, size_t count)
{
    size_t visitors = 0, pollers = 0, beats = 0, own_beats = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || views[i].visitor != views[i - 1].visitor) {
            visitors++;
            own_beats = 0;
        } else if (i >= 2 && is_on_the_beat(&views[i])) {
            beats++;
            pollers += ++own_beats == STEADY_BEATS;
        }
    }
    return 2 * beats >= count && 3 * pollers >= visitors;
}

void rules_for_polling(const Excerpt *excerpt, const ParseOptions *parse,
                       const HistoryOptions *history, Tally *rules)
{
    g_auto(Views) views = read_views(excerpt, parse, history);
    for (size_t i = 0, start = 0; i < views.pages->keys.count; i++) {
        Span page = views.pages->keys.entries[i];
        uint64_t count = *tally_row_at(views.pages, i);
        if (matters(&views, count) && page.length > 1 && is_plain(page.data) &&
            is_polled(&g_array_index(views.views, View, start), count))
            *tally_row(rules, page) += count;
        start += count;
    }
}

/* The expression for the id that a segment is, apart from a file name extension; or nullptr. */
static const char *id_pattern(const char *segment, size_t stem)
{
    if (stem > 0 && strspn(segment, DIGITS) == stem)
        return "[0-9]+";
    bool is_token = stem >= SHORTEST_TOKEN && strspn(segment, ALPHANUMERIC) == stem &&
                    strcspn(segment, DIGITS) < stem;
    return is_token ? "(?=[^/.]*[0-9])[A-Za-z0-9]{" G_STRINGIFY(SHORTEST_TOKEN) ",}" : nullptr;
}

/* The rule that would give the page's ids one name, or nullptr when it has none. */
static char *id_rule(const char *page)
{
    g_auto(GStrv) segments = g_strsplit(page + 1, "/", 0);
    g_autoptr(GString) pattern = g_string_new("^");
    g_autoptr(GString) name = g_string_new(nullptr);
    for (char **segment = segments; *segment; segment++) {
        size_t stem = strcspn(*segment, ".");
        const char *id = id_pattern(*segment, stem);
        const char *rest = id ? *segment + stem : *segment;
        g_autofree char *escaped = g_regex_escape_string(rest, -1);
        g_string_append_printf(pattern, "/%s%s", id ? id : "", escaped);
        g_string_append_printf(name, "/%s%s", id ? ":id" : "", rest);
    }
    return strchr(pattern->str, '[') ? g_strconcat(pattern->str, "$ ", name->str, nullptr)
                                     : nullptr;
}

enum {
    GROUP_VIEWS,
    GROUP_PAGES,
    GROUP_SHARED_VIEWS,
    GROUP_WIDTH
};

void rules_for_ids(const Excerpt *excerpt, const ParseOptions *parse, const HistoryOptions *history,
                   Tally *rules)
{
    g_auto(Views) views = read_views(excerpt, parse, history);
    g_autoptr(Tally) groups = tally_new(GROUP_WIDTH);
    for (size_t i = 0; i < views.pages->keys.count; i++) {
        const char *page = views.pages->keys.entries[i].data;
        g_autofree char *rule = *page && is_plain(page) ? id_rule(page) : nullptr;
        if (!rule)
            continue;
        uint64_t *group = tally_row(groups, span_of(rule));
        group[GROUP_VIEWS] += *tally_row_at(views.pages, i);
        group[GROUP_PAGES]++;
    }
    for (size_t i = 0; i < groups->keys.count; i++) {
        const uint64_t *group = tally_row_at(groups, i);
        if (matters(&views, group[GROUP_VIEWS]) && group[GROUP_PAGES] >= ENOUGH_IDS &&
            group[GROUP_VIEWS] <= MOST_VIEWS_PER_ID * group[GROUP_PAGES])
            *tally_row(rules, groups->keys.entries[i]) += group[GROUP_VIEWS];
    }
}

/* The words that most often stand before "=", wherever the format has the query. */
static char **guess_parameters(const GString *text)
{
    g_autoptr(Tally) words = tally_new(1);
    const char *end = text->str + text->len;
    for (const char *sign = text->str; (sign = memchr(sign, '=', (size_t)(end - sign))); sign++) {
        const char *start = sign;
        while (start > text->str &&
               (g_ascii_isalnum(start[-1]) || start[-1] == '_' || start[-1] == '-'))
            start--;
        if (strncmp(start, "u0026", strlen("u0026")) == 0) /* an & in JSON */
            start += strlen("u0026");
        if (start < sign)
            ++*tally_row(words, (Span){start, (size_t)(sign - start)});
    }
    g_autoptr(GRegex) unfit = g_regex_new(UNFIT_PARAMETER, G_REGEX_CASELESS, 0, nullptr);
    g_autofree uint32_t *order = tally_rank(words, 0);
    char **names = g_new0(char *, TRIED_PARAMETERS + 1);
    for (size_t i = 0, count = 0; i < words->keys.count && count < TRIED_PARAMETERS; i++)
        if (!g_regex_match(unfit, words->keys.entries[order[i]].data, 0, nullptr))
            names[count++] = g_strdup(words->keys.entries[order[i]].data);
    return names;
}

static bool has_several_visitors(const View *views, size_t count)
{
    return views[0].visitor != views[count - 1].visitor;
}

enum {
    VALUE_VIEWS,
    VALUE_VISITOR,
    VALUE_IS_SHARED,
    VALUE_WIDTH
};

/* Adds each pair of the page's query, as "page?name=value". */
static void add_values(Tally *values, const char *page, const View *views, size_t count)
{
    const char *query = strchr(page, '?');
    g_auto(GStrv) pairs = g_strsplit(query ? query + 1 : "", "&", 0);
    for (char **pair = pairs; *pair; pair++) {
        g_autofree char *key = g_strdup_printf("%.*s?%s", (int)(query - page), page, *pair);
        uint64_t *value = tally_row(values, span_of(key));
        value[VALUE_IS_SHARED] |=
            has_several_visitors(views, count) ||
            (value[VALUE_VIEWS] > 0 && value[VALUE_VISITOR] != views->visitor);
        value[VALUE_VISITOR] = views->visitor;
        value[VALUE_VIEWS] += count;
    }
}

/* By "page?name". GROUP_PAGES counts the values that several visitors asked for: those are no
 * session ids, and nothing that one person typed. */
static Tally *group_by_parameter(const Views *views)
{
    g_autoptr(Tally) values = tally_new(VALUE_WIDTH);
    for (size_t i = 0, start = 0; i < views->pages->keys.count; i++) {
        uint64_t count = *tally_row_at(views->pages, i);
        add_values(values, views->pages->keys.entries[i].data,
                   &g_array_index(views->views, View, start), count);
        start += count;
    }
    Tally *groups = tally_new(GROUP_WIDTH);
    for (size_t i = 0; i < values->keys.count; i++) {
        const char *key = values->keys.entries[i].data;
        const char *sign = strchrnul(strchr(key, '?'), '=');
        const uint64_t *value = tally_row_at(values, i);
        uint64_t *group = tally_row(groups, (Span){key, (size_t)(sign - key)});
        group[GROUP_VIEWS] += value[VALUE_VIEWS];
        group[GROUP_PAGES] += value[VALUE_IS_SHARED];
        group[GROUP_SHARED_VIEWS] += value[VALUE_IS_SHARED] * value[VALUE_VIEWS];
    }
    return groups;
}

void rules_for_queries(const Excerpt *excerpt, const ParseOptions *parse,
                       const HistoryOptions *history, Tally *rules)
{
    g_auto(GStrv) names = guess_parameters(excerpt->text);
    ParseOptions with_queries = *parse;
    with_queries.keep_query = names;
    g_auto(Views) views = read_views(excerpt, &with_queries, history);
    g_autoptr(Tally) groups = group_by_parameter(&views);
    for (size_t i = 0; i < groups->keys.count; i++) {
        const uint64_t *group = tally_row_at(groups, i);
        const char *name = strchr(groups->keys.entries[i].data, '?') + 1;
        if (group[GROUP_VIEWS] >= ENOUGH_VIEWS &&
            (double)group[GROUP_VIEWS] >= QUERY_PAGE_SHARE * views.views->len &&
            group[GROUP_PAGES] >= ENOUGH_VALUES &&
            2 * group[GROUP_SHARED_VIEWS] >= group[GROUP_VIEWS] &&
            g_strv_contains((const char *const *)names, name) &&
            !g_strv_contains((const char *const *)parse->keep_query, name))
            *tally_row(rules, span_of(name)) += group[GROUP_VIEWS];
    }
}
