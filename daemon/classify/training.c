#include "daemon/classify/training.h"

static void add_example(Training *training, const Example *example)
{
    training->size++;
    training->class_sizes[example->label]++;
    training->weights[example->pattern]++;
    training->counts[example->pattern * training->data->class_count + example->label]++;
}

static GArray *list_cases(const Training *training)
{
    GArray *cases = g_array_new(false, false, sizeof(Case));
    for (uint32_t pattern = 0; pattern < training->data->pattern_count; pattern++) {
        for (uint32_t label = 0; label < training->data->class_count; label++) {
            Case item = {pattern, label, training_counts(training, pattern)[label]};
            if (item.weight > 0)
                g_array_append_val(cases, item);
        }
    }
    return cases;
}

Training *training_new(const Dataset *data, const uint8_t *folds, size_t fold,
                       const atomic_bool *stop)
{
    Training *training = g_new(Training, 1);
    *training = (Training){
        .data = data,
        .stop = stop,
        .class_sizes = g_new0(uint32_t, data->class_count),
        .weights = g_new0(uint32_t, data->pattern_count),
        .counts = g_new0(uint32_t, data->pattern_count * data->class_count),
        .levels = g_new(Levels, data->attribute_count),
    };
    for (size_t i = 0; i < data->example_count; i++)
        if (!folds || folds[i] != fold)
            add_example(training, &data->examples[i]);
    training->cases = list_cases(training);
    for (size_t i = 0; i < data->attribute_count; i++)
        training->levels[i] = levels_find(data, i, training->weights, training->cases);
    training->bits = g_new0(double, training->size + 1);
    for (size_t count = 1; count <= training->size; count++)
        training->bits[count] = count * log2(count);
    return training;
}

void training_free(Training *training)
{
    for (size_t i = 0; i < training->data->attribute_count; i++)
        levels_clear(&training->levels[i]);
    g_free(training->levels);
    g_array_unref(training->cases);
    g_free(training->bits);
    g_free(training->class_sizes);
    g_free(training->weights);
    g_free(training->counts);
    g_free(training);
}
