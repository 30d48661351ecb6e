#include "daemon/classify/targets.h"

#include <string.h>
#include <xxhash.h>

/* The most page views that a forecast may see. */
constexpr int OPENING_PAGES = 3;

enum {
    FORENOON,
    AFTERNOON
};

enum {
    REACHED,
    MISSED
};

static const char *const DAYPARTS[] = {[FORENOON] = "forenoon", [AFTERNOON] = "afternoon", nullptr};
static const char *const VISITORS[] = {[CLASS_BOT] = "bot", [CLASS_HUMAN] = "human", nullptr};
static const char *const OUTCOMES[] = {[REACHED] = "reached", [MISSED] = "missed", nullptr};

static int label_daypart(const Question *question)
{
    if (question->session->bot || question->session->page_views == 0)
        return TARGET_SKIPS;
    return question->clock_time < SECONDS_PER_DAY / 2 ? FORENOON : AFTERNOON;
}

static int label_bot(const Question *question)
{
    if (!*question->session->agent)
        return TARGET_SKIPS;
    return question->session->declared ? CLASS_BOT : CLASS_HUMAN;
}

static bool has_goal(const ClassifyOptions *options)
{
    return options->goal && *options->goal;
}

static bool asks_for_goal(const Question *question, const SessionHit *hit)
{
    const Request *request = &question->session->requests[hit->request];
    if (request->kind == REQUEST_ASSET)
        return false;
    for (char *const *glob = question->options->goal; *glob; glob++)
        if (question->options->page_matches(*glob, request->page))
            return true;
    return false;
}

/* The session as it stood at its last page view before any request for the goal, or at page view
 * number `pages` if that is sooner. */
static Session opening(const Question *question, size_t pages)
{
    const Session *whole = question->session;
    Session seen = *whole;
    seen.hit_count = seen.page_views = 0;
    for (size_t i = 0; i < whole->hit_count && seen.page_views < pages; i++) {
        if (asks_for_goal(question, &whole->hits[i]))
            break;
        if (whole->hits[i].page_view) {
            seen.page_views++;
            seen.hit_count = i + 1;
        }
    }
    return seen;
}

/* After how many page views a session is stopped to be learnt from. It is drawn from how the
 * session began: were each one shown up to its goal, a short row would betray that the goal came
 * next. So a session that does not get that far teaches nothing, whatever its outcome. */
static size_t pages_to_learn_from(const Session *session)
{
    uint64_t facts[] = {session->network, session->day_start + session->hits[0].second};
    return 1 + XXH3_64bits(facts, sizeof facts) % OPENING_PAGES;
}

static int label_goal(const Question *question)
{
    const Session *session = question->session;
    if (!has_goal(question->options) || session->bot)
        return TARGET_SKIPS;
    size_t pages = pages_to_learn_from(session);
    Session seen = opening(question, pages);
    if (seen.page_views < pages)
        return TARGET_SKIPS;
    for (size_t i = seen.hit_count; i < session->hit_count; i++)
        if (session->hits[i].page_view && asks_for_goal(question, &session->hits[i]))
            return REACHED;
    return MISSED;
}

const Target TARGETS[] = {
    {.name = "daypart",
     .classes = DAYPARTS,
     .hidden = REVEALS_TIME_OF_DAY | REVEALS_ROUTE,
     .label = label_daypart,
     .none_labelled = "no session of a person viewed a page"},
    {.name = "bot",
     .classes = VISITORS,
     .hidden = REVEALS_WEEKDAY | REVEALS_SECTION | REVEALS_ROUTE,
     .label = label_bot,
     .none_labelled = "the log has no user agent field, so no robot declares itself"},
    {.name = "goal",
     .classes = OUTCOMES,
     .forecast = true,
     .label = label_goal,
     .none_labelled = "no session of a person viewed a page before the goal"},
};

const Target *target_find(const char *name)
{
    for (size_t i = 0; i < TARGET_COUNT; i++)
        if (strcmp(TARGETS[i].name, name) == 0)
            return &TARGETS[i];
    return nullptr;
}

const char *target_unset(const Target *target, const ClassifyOptions *options)
{
    if (target->forecast && !has_goal(options))
        return "no goal is set; name its page in classify.goal, such as /checkout/done";
    return nullptr;
}

size_t target_features(const Target *target, const Feature *features[FEATURE_COUNT])
{
    size_t count = 0;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (!(FEATURES[i].reveals & target->hidden))
            features[count++] = &FEATURES[i];
    return count;
}

static void measure(const Target *target, const Session *seen, double values[FEATURE_COUNT])
{
    const Feature *features[FEATURE_COUNT];
    size_t count = target_features(target, features);
    for (size_t i = 0; i < count; i++)
        values[i] = features[i]->measure(seen);
}

void target_training_row(const Target *target, const Question *question,
                         double values[FEATURE_COUNT])
{
    const Session *session = question->session;
    Session seen = target->forecast ? opening(question, pages_to_learn_from(session)) : *session;
    measure(target, &seen, values);
}

const char *target_row(const Target *target, const Question *question, double values[FEATURE_COUNT])
{
    const char *unset = target_unset(target, question->options);
    if (unset)
        return unset;
    Session seen = target->forecast ? opening(question, OPENING_PAGES) : *question->session;
    if (seen.hit_count == 0)
        return "the session has no page view before the goal to judge by";
    measure(target, &seen, values);
    return nullptr;
}
