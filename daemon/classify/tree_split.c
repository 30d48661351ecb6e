#include "daemon/classify/tree_split.h"

#include <math.h>
#include <string.h>

/* Two branches of a test must each get this weight. */
constexpr int LEAST_BRANCH = 2;

/* Each side of a threshold needs this share of the mean class, but never more than the cap. */
constexpr double LEAST_SIDE_SHARE = 0.1;
constexpr int LEAST_SIDE_CAP = 25;

/* An attribute with this many values per example would inflate the average gain. */
constexpr double MANY_VALUES = 0.3;

/* By how much a gain may fall short of the average. */
constexpr double GAIN_SLACK = 1e-3;

constexpr int WORD_BITS = 64;

struct Splitter {
    const Training *training;
    bool all_many_valued;

    /* The classes that occur at the node, numbered anew: deep in the tree they are few. */
    size_t class_count;
    uint32_t *labels;

    /* For sorting levels: a bit for each, and a bit for each word of those. Zero between uses. */
    uint64_t *marks, *marked_words;

    /* The tally of one attribute at one node. The first two are all zero between uses. */
    double *cells;     /* at [level * class_count + class] */
    bool *is_present;  /* per level */
    uint32_t *present; /* the levels that occur, rising */
    size_t present_count;
    double *known, *below; /* by class: the cases with a value, and those under a threshold */
    double known_weight;
};

typedef struct {
    Split split;
    double gain;        /* in bits per case */
    double branch_bits; /* the sum of n log n over the branches */
    double ratio;
} Candidate;

static bool is_many_valued(const Training *training, size_t attribute)
{
    return training->data->attributes[attribute].value_count >= MANY_VALUES * training->size;
}

Splitter *splitter_new(const Training *training)
{
    const Dataset *data = training->data;
    Splitter *splitter = g_new(Splitter, 1);
    *splitter = (Splitter){
        .training = training,
        .labels = g_new(uint32_t, data->class_count),
        .all_many_valued = true,
        .known = g_new(double, data->class_count),
        .below = g_new(double, data->class_count),
    };
    size_t most_levels = 1;
    for (size_t attribute = 0; attribute < data->attribute_count; attribute++) {
        most_levels = MAX(most_levels, training->levels[attribute].count);
        splitter->all_many_valued &= is_many_valued(training, attribute);
    }
    splitter->cells = g_new0(double, most_levels * data->class_count);
    splitter->marks = g_new0(uint64_t, most_levels / WORD_BITS + 1);
    splitter->marked_words = g_new0(uint64_t, most_levels / WORD_BITS / WORD_BITS + 1);
    splitter->is_present = g_new0(bool, most_levels);
    splitter->present = g_new(uint32_t, most_levels + 1);
    return splitter;
}

void splitter_free(Splitter *splitter)
{
    g_free(splitter->labels);
    g_free(splitter->marks);
    g_free(splitter->marked_words);
    g_free(splitter->cells);
    g_free(splitter->is_present);
    g_free(splitter->present);
    g_free(splitter->known);
    g_free(splitter->below);
    g_free(splitter);
}

static inline double bits(const Splitter *splitter, double weight)
{
    int64_t whole = (int64_t)weight;
    if (whole == weight)
        return splitter->training->bits[whole];
    return weight < TREE_EPSILON ? 0 : weight * log2(weight);
}

static double *cells_of(const Splitter *splitter, size_t position)
{
    return splitter->cells + splitter->present[position] * splitter->class_count;
}

static void set_bit(uint64_t *words, size_t bit)
{
    words[bit / WORD_BITS] |= (uint64_t)1 << bit % WORD_BITS;
}

/* Clears the lowest bit that is set in one of the words, and returns its number among all. */
static size_t take_bit(uint64_t *words, size_t word)
{
    size_t bit = word * WORD_BITS + __builtin_ctzll(words[word]);
    words[word] &= words[word] - 1;
    return bit;
}

static void order_present(Splitter *splitter)
{
    uint32_t *present = splitter->present, *end = present + splitter->present_count;
    for (const uint32_t *level = present; level < end; level++) {
        set_bit(splitter->marks, *level);
        set_bit(splitter->marked_words, *level / WORD_BITS);
    }
    for (size_t group = 0; present < end; group++)
        while (splitter->marked_words[group])
            for (size_t word = take_bit(splitter->marked_words, group); splitter->marks[word];)
                *present++ = take_bit(splitter->marks, word);
}

static void tally(Splitter *splitter, const Levels *levels, const GArray *cases)
{
    size_t class_count = splitter->class_count, found = 0;
    const Case *first = (const Case *)cases->data, *end = first + cases->len;
    for (const Case *item = first; item < end; item++) {
        uint32_t level = levels->indices[item->pattern];
        if (level == levels->count)
            continue;
        splitter->cells[level * class_count + splitter->labels[item->label]] += item->weight;
        splitter->present[found] = level;
        found += !splitter->is_present[level];
        splitter->is_present[level] = true;
    }
    splitter->present_count = found;
    order_present(splitter);
    splitter->known_weight = 0;
    for (size_t label = 0; label < class_count; label++) {
        double weight = 0;
        for (size_t position = 0; position < found; position++)
            weight += cells_of(splitter, position)[label];
        splitter->known[label] = weight;
        splitter->known_weight += weight;
    }
}

static void clear_tally(Splitter *splitter)
{
    for (size_t position = 0; position < splitter->present_count; position++) {
        memset(cells_of(splitter, position), 0, splitter->class_count * sizeof(double));
        splitter->is_present[splitter->present[position]] = false;
    }
}

/* The bits that name the class of every case with a value. */
static double known_bits(const Splitter *splitter)
{
    double total = bits(splitter, splitter->known_weight);
    for (size_t label = 0; label < splitter->class_count; label++)
        total -= bits(splitter, splitter->known[label]);
    return total;
}

static Candidate test_names(const Splitter *splitter, const Levels *levels, double weight)
{
    double saved = known_bits(splitter), branch_bits = 0;
    size_t large_branches = 0;
    for (size_t position = 0; position < splitter->present_count; position++) {
        const double *cells = cells_of(splitter, position);
        double size = 0;
        for (size_t label = 0; label < splitter->class_count; label++) {
            size += cells[label];
            saved += bits(splitter, cells[label]);
        }
        branch_bits += bits(splitter, size);
        large_branches += size > LEAST_BRANCH - TREE_EPSILON;
    }
    return (Candidate){
        .split = {.branch_count = large_branches >= 2 ? levels->count : 0, .threshold = NAN},
        .gain = (saved - branch_bits) / weight,
        .branch_bits = branch_bits,
    };
}

/* The largest training value that is not above the middle of two levels. */
static double threshold_between(const Levels *levels, uint32_t lower, uint32_t upper)
{
    double middle = levels->values[lower] / 2 + levels->values[upper] / 2;
    /* A value that is the middle on paper may round to either side of it. */
    double reach = middle + (levels->values[upper] - middle) * TREE_EPSILON;
    const double *between = levels->values + lower + 1;
    return levels->values[lower + levels_below(between, upper - lower - 1, reach)];
}

static Candidate test_numbers(const Splitter *splitter, const Levels *levels, double weight)
{
    double known = splitter->known_weight, before = known_bits(splitter), below = 0;
    double least = LEAST_SIDE_SHARE * known / splitter->training->data->class_count;
    least = CLAMP(least, LEAST_BRANCH, LEAST_SIDE_CAP) - TREE_EPSILON;
    memset(splitter->below, 0, splitter->class_count * sizeof(double));
    Candidate best = {};
    size_t best_position = 0, tried = 0;
    for (size_t position = 0; position + 1 < splitter->present_count; position++) {
        const double *cells = cells_of(splitter, position);
        double saved = before;
        for (size_t label = 0; label < splitter->class_count; label++) {
            below += cells[label];
            splitter->below[label] += cells[label];
            saved += bits(splitter, splitter->below[label]) +
                     bits(splitter, splitter->known[label] - splitter->below[label]);
        }
        if (below < least || known - below < least)
            continue;
        tried++;
        double branch_bits = bits(splitter, below) + bits(splitter, known - below);
        double gain = (saved - branch_bits) / weight;
        if (gain > best.gain + TREE_EPSILON) {
            best = (Candidate){.gain = gain, .branch_bits = branch_bits};
            best_position = position;
        }
    }
    /* Naming one of the thresholds costs bits too. */
    best.gain -= log2(MAX(tried, 1)) / weight;
    if (best.gain > TREE_EPSILON) {
        const uint32_t *pair = splitter->present + best_position;
        best.split =
            (Split){.branch_count = 2, .threshold = threshold_between(levels, pair[0], pair[1])};
    }
    return best;
}

static Candidate test_attribute(Splitter *splitter, size_t attribute, const GArray *cases,
                                double weight)
{
    const Levels *levels = &splitter->training->levels[attribute];
    tally(splitter, levels, cases);
    Candidate candidate = levels->values ? test_numbers(splitter, levels, weight)
                                         : test_names(splitter, levels, weight);
    clear_tally(splitter);
    candidate.split.attribute = attribute;
    /* The cases without a value count as one more branch. */
    double split_bits = bits(splitter, weight) - candidate.branch_bits -
                        bits(splitter, weight - splitter->known_weight);
    candidate.ratio = split_bits > TREE_EPSILON ? candidate.gain * weight / split_bits : 0;
    return candidate;
}

static void number_classes(Splitter *splitter, const double *classes)
{
    splitter->class_count = 0;
    for (size_t label = 0; label < splitter->training->data->class_count; label++) {
        splitter->labels[label] = splitter->class_count;
        splitter->class_count += classes[label] > 0;
    }
}

Split splitter_choose(Splitter *splitter, const GArray *cases, double weight, const double *classes)
{
    if (weight < 2 * LEAST_BRANCH - TREE_EPSILON)
        return (Split){};
    number_classes(splitter, classes);
    size_t attribute_count = splitter->training->data->attribute_count;
    g_autofree Candidate *candidates = g_new(Candidate, attribute_count);
    size_t count = 0, averaged = 0;
    double gains = 0;
    for (size_t attribute = 0; attribute < attribute_count; attribute++) {
        Candidate candidate = test_attribute(splitter, attribute, cases, weight);
        if (candidate.split.branch_count == 0)
            continue;
        candidates[count++] = candidate;
        if (splitter->all_many_valued || !is_many_valued(splitter->training, attribute)) {
            gains += candidate.gain;
            averaged++;
        }
    }
    Candidate best = {};
    for (size_t i = 0; i < count && averaged > 0; i++)
        if (candidates[i].gain >= gains / averaged - GAIN_SLACK &&
            candidates[i].ratio > best.ratio + TREE_EPSILON)
            best = candidates[i];
    return best.split;
}
