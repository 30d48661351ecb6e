#include "daemon/classify/habits.h"

#include <glib.h>

#include "daemon/classify/targets.h"

constexpr int MOST_REASONS = 4;

/* A reason after the first must be this much commoner than among people, as a share. */
constexpr double LEAST_GAP = 0.2;

typedef struct {
    const char *phrase;
    double share, among_people;
} Difference;

void habits_add(Habits *habits, const double *values)
{
    const Feature *features[FEATURE_COUNT];
    size_t count = target_features(target_find("bot"), features);
    habits->sessions++;
    for (size_t i = 0; i < count; i++) {
        const char *phrase = feature_phrase(features[i], values[i]);
        for (size_t j = 0; phrase && j < FEATURE_PHRASES; j++)
            habits->counts[i][j] += features[i]->phrases[j].text == phrase;
    }
}

static double share_of(const Habits *habits, size_t feature, size_t phrase)
{
    return (double)habits->counts[feature][phrase] / (double)MAX(habits->sessions, 1);
}

static double gap(const Difference *difference)
{
    return difference->share - difference->among_people;
}

static int widest_first(const void *first, const void *second)
{
    return (gap(first) < gap(second)) - (gap(first) > gap(second));
}

json_t *habits_contrast(const Habits *habits, const Habits *people)
{
    const Feature *features[FEATURE_COUNT];
    size_t count = target_features(target_find("bot"), features);
    g_autoptr(GArray) differences = g_array_new(false, false, sizeof(Difference));
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < FEATURE_PHRASES; j++) {
            Difference difference = {features[i]->phrases[j].text, share_of(habits, i, j),
                                     share_of(people, i, j)};
            if (gap(&difference) > 0)
                g_array_append_val(differences, difference);
        }
    }
    g_array_sort(differences, widest_first);

    json_t *reasons = json_array();
    for (size_t i = 0; i < MIN(differences->len, MOST_REASONS); i++) {
        const Difference *difference = &g_array_index(differences, Difference, i);
        if (i == 0 || gap(difference) >= LEAST_GAP)
            json_array_append_new(reasons,
                                  json_sprintf("%s (%.0f%% of its sessions, %.0f%% of people's)",
                                               difference->phrase, 100 * difference->share,
                                               100 * difference->among_people));
    }
    return reasons;
}
