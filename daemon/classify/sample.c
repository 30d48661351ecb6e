#include "daemon/classify/sample.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/classify/folds.h"
#include "daemon/classify/jury.h"

typedef struct {
    uint32_t label;
    float values[FEATURE_COUNT];
} Content;

/* Each session draws a ticket, an unkeyed hash, and the lowest tickets make the sample. */
typedef struct {
    uint64_t ticket;
    uint64_t visitor; /* keyed, so it is only ever tested for equality */
    uint64_t group;
    Day day;
    uint32_t part;
    Content content;
} Drawn;

struct Sample {
    const Target *target;
    const ClassifyOptions *options;
    const Feature *features[FEATURE_COUNT];
    size_t feature_count;
    size_t limit;
    atomic_size_t population;
    _Atomic Day first_day, last_day;
    _Atomic uint64_t cutoff; /* no ticket from here on can be in the sample */
    pthread_mutex_t lock;
    GArray *drawn;
};

Sample *sample_new(const Target *target, const ClassifyOptions *options)
{
    Sample *sample = g_new0(Sample, 1);
    sample->target = target;
    sample->feature_count = target_features(target, sample->features);
    sample->options = options;
    sample->limit = options->max_sessions;
    sample->first_day = DAY_MAX;
    sample->last_day = DAY_MIN;
    sample->cutoff = UINT64_MAX;
    pthread_mutex_init(&sample->lock, nullptr);
    sample->drawn = g_array_new(false, false, sizeof(Drawn));
    return sample;
}

void sample_free(Sample *sample)
{
    pthread_mutex_destroy(&sample->lock);
    g_array_unref(sample->drawn);
    g_free(sample);
}

static uint64_t draw_ticket(const Session *session, uint32_t repeat)
{
    const SessionHit *first = session->hits;
    const char *page = session->requests[first->request].page;
    uint64_t facts[] = {
        session->network,
        XXH3_64bits(session->agent, strlen(session->agent)),
        session->day_start + first->second,
        repeat,
        XXH3_64bits(page, strlen(page)),
    };
    return XXH3_64bits(facts, sizeof facts);
}

static uint64_t fingerprint(const Drawn *drawn)
{
    return XXH3_64bits_withSeed(&drawn->content, sizeof drawn->content, drawn->ticket);
}

static gint compare_drawn(gconstpointer a, gconstpointer b)
{
    const Drawn *left = a, *right = b;
    if (left->ticket != right->ticket)
        return left->ticket < right->ticket ? -1 : 1;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    return (fingerprint(left) > fingerprint(right)) - (fingerprint(left) < fingerprint(right));
}

/* Equal tickets stay or go together, since only the keyed hash could choose among them. */
static void drop_excess(Sample *sample)
{
    if (sample->drawn->len <= sample->limit)
        return;
    g_array_sort(sample->drawn, compare_drawn);
    const Drawn *drawn = (const Drawn *)sample->drawn->data;
    size_t kept = sample->limit;
    sample->cutoff = drawn[kept].ticket;
    while (kept > 0 && drawn[kept - 1].ticket == sample->cutoff)
        kept--;
    g_array_set_size(sample->drawn, kept);
}

static void count_offer(Sample *sample, Day day)
{
    sample->population++;
    if (day >= sample->first_day && day <= sample->last_day)
        return;
    pthread_mutex_lock(&sample->lock);
    sample->first_day = MIN(sample->first_day, day);
    sample->last_day = MAX(sample->last_day, day);
    pthread_mutex_unlock(&sample->lock);
}

void sample_offer(Sample *sample, const Session *session, int32_t clock_time, uint32_t repeat)
{
    Question question = {session, sample->options, clock_time};
    int label = sample->target->label(&question);
    if (label == TARGET_SKIPS)
        return;
    count_offer(sample, session->day);
    Drawn drawn = {.ticket = draw_ticket(session, repeat),
                   .visitor = session->visitor,
                   .day = session->day,
                   .content.label = label};
    if (drawn.ticket >= sample->cutoff)
        return;
    drawn.part = jury_part(session);
    double values[FEATURE_COUNT];
    target_training_row(sample->target, &question, values);
    for (size_t i = 0; i < sample->feature_count; i++)
        drawn.content.values[i] = values[i];

    pthread_mutex_lock(&sample->lock);
    if (drawn.ticket < sample->cutoff)
        g_array_append_val(sample->drawn, drawn);
    if (sample->drawn->len >= 2 * sample->limit)
        drop_excess(sample);
    pthread_mutex_unlock(&sample->lock);
}

Population sample_population(const Sample *sample)
{
    return (Population){sample->population, sample->first_day, sample->last_day};
}

typedef struct {
    uint64_t key;
    uint64_t name; /* made from its sessions, so that it owes nothing to a keyed hash */
    size_t size;
} Group;

static uint64_t group_key(const Drawn *drawn, Grouping grouping)
{
    if (grouping == GROUP_BY_VISITOR)
        return drawn->visitor;
    return grouping == GROUP_BY_DAY ? (uint64_t)drawn->day : drawn->ticket;
}

/* Sets each session's group. False when the groups could not fill the folds, or one holds most. */
static bool form_groups(Drawn *drawn, size_t count, Grouping grouping)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
    g_autofree Group **group_of = g_new(Group *, count);
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        Group wanted = {.key = group_key(&drawn[i], grouping)};
        Group *group = g_hash_table_lookup(groups, &wanted);
        if (!group) {
            group = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(groups, group);
        }
        group->name += fingerprint(&drawn[i]);
        group->size++;
        largest = MAX(largest, group->size);
        group_of[i] = group;
    }
    for (size_t i = 0; i < count; i++)
        drawn[i].group = group_of[i]->name;
    return g_hash_table_size(groups) >= FOLD_COUNT && largest <= count / 2;
}

Dataset *sample_dataset(Sample *sample, Grouping *grouping)
{
    drop_excess(sample);
    Drawn *drawn = (Drawn *)sample->drawn->data;
    *grouping = GROUP_BY_VISITOR;
    while (!form_groups(drawn, sample->drawn->len, *grouping) && *grouping < GROUP_BY_SESSION)
        ++*grouping;
    g_array_sort(sample->drawn, compare_drawn);

    uint32_t value_counts[FEATURE_COUNT];
    for (size_t i = 0; i < sample->feature_count; i++)
        value_counts[i] = sample->features[i]->value_count;
    DatasetBuilder *builder = dataset_builder_new(value_counts, sample->feature_count,
                                                  g_strv_length((char **)sample->target->classes));
    for (size_t row = 0; row < sample->drawn->len; row++) {
        double values[FEATURE_COUNT];
        for (size_t i = 0; i < sample->feature_count; i++)
            values[i] = drawn[row].content.values[i];
        dataset_builder_add(builder, values, drawn[row].content.label, drawn[row].group);
    }
    return dataset_builder_finish(builder);
}

uint32_t *sample_parts(const Sample *sample)
{
    uint32_t *parts = g_new(uint32_t, sample->drawn->len);
    for (size_t row = 0; row < sample->drawn->len; row++)
        parts[row] = g_array_index(sample->drawn, Drawn, row).part;
    return parts;
}
