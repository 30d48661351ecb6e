#include "daemon/classify/targets.h"

#include <string.h>

enum {
    FORENOON,
    AFTERNOON
};

static const char *const DAYPARTS[] = {[FORENOON] = "forenoon", [AFTERNOON] = "afternoon", NULL};

static int label_daypart(const Session *session, int32_t clock_time)
{
    if (session->bot || session->page_views == 0)
        return TARGET_SKIPS;
    return clock_time < SECONDS_PER_DAY / 2 ? FORENOON : AFTERNOON;
}

const Target TARGETS[] = {
    {"daypart", DAYPARTS, REVEALS_TIME_OF_DAY, label_daypart},
};

const Target *target_find(const char *name)
{
    for (size_t i = 0; i < TARGET_COUNT; i++)
        if (strcmp(TARGETS[i].name, name) == 0)
            return &TARGETS[i];
    return NULL;
}

size_t target_features(const Target *target, const Feature *features[FEATURE_COUNT])
{
    size_t count = 0;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (!(FEATURES[i].reveals & target->hidden))
            features[count++] = &FEATURES[i];
    return count;
}
