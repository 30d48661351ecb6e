/* The layout: the texts and the settings; a column for each feature, with its value in each
 * pattern; then the examples' patterns, labels, groups and parts. */
#include "api/blueprint.h"

#include "daemon/history/pages.h"
#include "store/models.h"
#include "store/packing.h"

enum {
    TEXT_MODEL,
    TEXT_GOAL, /* joined by spaces */
    TEXT_COUNT
};

typedef union {
    double real;
    uint64_t bits;
} Value;

char *blueprint_features(const Target *target)
{
    const Feature *features[FEATURE_COUNT];
    size_t count = target_features(target, features);
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s/%u ", features[i]->name, features[i]->value_count);
    return g_string_free(text, false);
}

static void pack_patterns(Packer *packer, const Dataset *data)
{
    g_autofree uint64_t *column = g_new(uint64_t, data->pattern_count);
    packer_add_number(packer, data->pattern_count);
    for (size_t attribute = 0; attribute < data->attribute_count; attribute++) {
        for (size_t i = 0; i < data->pattern_count; i++)
            column[i] = (Value){.real = dataset_pattern(data, i)[attribute]}.bits;
        packer_add_column64(packer, column, data->pattern_count);
    }
}

static void pack_examples(Packer *packer, const Dataset *data)
{
    size_t count = data->example_count;
    g_autofree uint32_t *patterns = g_new(uint32_t, count);
    g_autofree uint32_t *labels = g_new(uint32_t, count);
    g_autofree uint64_t *groups = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        patterns[i] = data->examples[i].pattern;
        labels[i] = data->examples[i].label;
        groups[i] = data->examples[i].group;
    }
    packer_add_number(packer, count);
    packer_add_column32(packer, patterns, count);
    packer_add_column32(packer, labels, count);
    packer_add_column64(packer, groups, count);
}

GBytes *blueprint_pack(const Blueprint *blueprint)
{
    const ClassifyOptions *options = &blueprint->options;
    g_autoptr(Packer) packer = packer_new();
    g_autofree char *goal = g_strjoinv(" ", options->goal);
    Span texts[TEXT_COUNT] = {[TEXT_MODEL] = span_of(blueprint->model),
                              [TEXT_GOAL] = span_of(goal)};
    packer_add_texts(packer, texts, TEXT_COUNT);
    packer_add_number(packer, options->neighbors);
    packer_add_number(packer, options->parents);
    packer_add_number(packer, options->vote);
    packer_add_number(packer, blueprint->beats_chance);
    packer_add_number(packer, (Value){.real = blueprint->roc_area}.bits);
    pack_patterns(packer, blueprint->data);
    pack_examples(packer, blueprint->data);
    packer_add_column32(packer, blueprint->parts, blueprint->data->example_count);
    return packer_finish(packer);
}

/* A row of `width` values for each pattern. */
static double *unpack_patterns(Unpacker *unpacker, size_t count, const uint32_t *value_counts,
                               size_t width)
{
    double *values = g_malloc_n(count, width * sizeof *values);
    for (size_t attribute = 0; attribute < width; attribute++) {
        g_autofree uint64_t *column = unpacker_column64(unpacker, count);
        for (size_t i = 0; i < count; i++) {
            double value = values[i * width + attribute] = (Value){.bits = column[i]}.real;
            unpacker->damaged |=
                value_counts[attribute] > 0 && (value < 0 || value >= value_counts[attribute]);
        }
    }
    return values;
}

static Dataset *unpack_dataset(Unpacker *unpacker, const Target *target)
{
    const Feature *features[FEATURE_COUNT];
    uint32_t value_counts[FEATURE_COUNT];
    size_t width = target_features(target, features);
    for (size_t i = 0; i < width; i++)
        value_counts[i] = features[i]->value_count;
    uint32_t class_count = g_strv_length((char **)target->classes);

    uint32_t pattern_count = unpacker_count(unpacker);
    g_autofree double *values = unpack_patterns(unpacker, pattern_count, value_counts, width);
    uint32_t count = unpacker_count(unpacker);
    g_autofree uint32_t *patterns = unpacker_indexes(unpacker, count, pattern_count);
    g_autofree uint32_t *labels = unpacker_indexes(unpacker, count, class_count);
    g_autofree uint64_t *groups = unpacker_column64(unpacker, count);
    unpacker->damaged |= count == 0;

    DatasetBuilder *builder = dataset_builder_new(value_counts, width, class_count);
    for (size_t i = 0; i < count && !unpacker->damaged; i++)
        dataset_builder_add(builder, values + patterns[i] * width, labels[i], groups[i]);
    return dataset_builder_finish(builder);
}

Blueprint *blueprint_unpack(GBytes *bytes, const Target *target, GError **error)
{
    g_autoptr(Blueprint) blueprint = g_new0(Blueprint, 1);
    Unpacker unpacker;
    unpacker_open(&unpacker, bytes);
    g_autofree Span *texts = unpacker_texts(&unpacker, TEXT_COUNT);
    blueprint->model = texts[TEXT_MODEL].data;
    blueprint->options.goal = g_strsplit(texts[TEXT_GOAL].data, " ", -1);
    blueprint->options.page_matches = page_matches;
    blueprint->options.neighbors = (int64_t)unpacker_number(&unpacker);
    blueprint->options.parents = (int64_t)unpacker_number(&unpacker);
    blueprint->options.vote = (int64_t)unpacker_number(&unpacker);
    blueprint->beats_chance = unpacker_number(&unpacker);
    blueprint->roc_area = (Value){.bits = unpacker_number(&unpacker)}.real;
    blueprint->data = unpack_dataset(&unpacker, target);
    blueprint->parts = unpacker_column32(&unpacker, blueprint->data->example_count);
    if (!unpacker_close(&unpacker, "models", &blueprint->text, error))
        return nullptr;
    return g_steal_pointer(&blueprint);
}

bool blueprint_load(Store *store, const Target *target, Blueprint **blueprint, GError **error)
{
    *blueprint = nullptr;
    g_autofree char *features = blueprint_features(target);
    g_autoptr(GBytes) bytes = nullptr;
    if (!store_load_blueprint(store, target->name, features, &bytes, error))
        return false;
    if (bytes)
        *blueprint = blueprint_unpack(bytes, target, error);
    return !bytes || *blueprint;
}

void blueprint_free(Blueprint *blueprint)
{
    g_clear_pointer(&blueprint->data, dataset_free);
    g_strfreev(blueprint->options.goal);
    g_free(blueprint->parts);
    g_free(blueprint->text);
    g_free(blueprint);
}
