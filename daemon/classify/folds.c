#include "daemon/classify/folds.h"

#include <stdlib.h>

#include "daemon/math/random.h"

typedef struct {
    uint64_t rank; /* the same for a whole group, and in an order that the seed decides */
    uint32_t example;
    uint32_t label;
} Member;

typedef struct {
    const Member *members;
    size_t size;
} Group;

typedef struct {
    size_t size;
    size_t *class_sizes;
} Fold;

static int compare_members(const void *a, const void *b)
{
    const Member *left = a, *right = b;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

static Member *shuffle_by_group(const Dataset *data, uint64_t seed)
{
    uint64_t salt = random_next(&(Random){seed});
    Member *members = g_new(Member, data->example_count);
    for (uint32_t i = 0; i < data->example_count; i++) {
        const Example *example = &data->examples[i];
        members[i] = (Member){random_next(&(Random){example->group ^ salt}), i, example->label};
    }
    qsort(members, data->example_count, sizeof *members, compare_members);
    return members;
}

static gint compare_largest_first(gconstpointer a, gconstpointer b)
{
    const Group *left = a, *right = b;
    return (left->size < right->size) - (left->size > right->size);
}

/* Large groups come first, so that small ones can even out what they leave. */
static GArray *list_groups(const Member *members, size_t count)
{
    GArray *groups = g_array_new(false, false, sizeof(Group));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].rank == members[first].rank)
            end++;
        Group group = {members + first, end - first};
        g_array_append_val(groups, group);
    }
    g_array_sort(groups, compare_largest_first);
    return groups;
}

/* The fold that holds the fewest of the group's classes; of equals, the smallest. */
static size_t emptiest_fold(const Fold *folds, size_t fold_count, const Group *group)
{
    size_t best = 0, best_load = SIZE_MAX;
    for (size_t fold = 0; fold < fold_count; fold++) {
        size_t load = 0;
        for (size_t i = 0; i < group->size; i++)
            load += folds[fold].class_sizes[group->members[i].label];
        if (load < best_load || (load == best_load && folds[fold].size < folds[best].size)) {
            best = fold;
            best_load = load;
        }
    }
    return best;
}

uint8_t *folds_deal(const Dataset *data, size_t fold_count, uint64_t seed)
{
    g_autofree Member *members = shuffle_by_group(data, seed);
    g_autoptr(GArray) groups = list_groups(members, data->example_count);
    g_autofree size_t *class_sizes = g_new0(size_t, fold_count * data->class_count);
    g_autofree Fold *folds = g_new0(Fold, fold_count);
    for (size_t fold = 0; fold < fold_count; fold++)
        folds[fold] = (Fold){.class_sizes = class_sizes + fold * data->class_count};

    uint8_t *dealt = g_new(uint8_t, data->example_count);
    for (size_t i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        size_t fold = emptiest_fold(folds, fold_count, group);
        folds[fold].size += group->size;
        for (const Member *member = group->members; member < group->members + group->size;
             member++) {
            folds[fold].class_sizes[member->label]++;
            dealt[member->example] = fold;
        }
    }
    return dealt;
}

bool folds_can_part(const Dataset *data)
{
    for (size_t i = 1; i < data->example_count; i++)
        if (data->examples[i].group != data->examples[0].group)
            return true;
    return false;
}
