/* Hands the classifiers' results to the Python oracles. Usage: classify MODE [K PARENTS SEED]
 *
 * Standard input holds the number of classes and of attributes, each attribute's number of values
 * (0 for a numeric one), and then a line per example: its class, its group and its values.
 *
 *   compare          the rows of a cross-validation
 *   metrics          the row of a model whose probabilities are the examples' values
 *   a model's name   trains on group 0, and gives the probabilities of the other examples */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/classify/model.h"
#include "daemon/classify/report.h"

static bool read_number(double *number)
{
    char word[64];
    if (scanf("%63s", word) != 1)
        return false;
    *number = g_ascii_strtod(word, nullptr);
    return true;
}

static double next_number()
{
    double number;
    if (!read_number(&number))
        g_error("the input ends early");
    return number;
}

static Dataset *read_dataset()
{
    size_t class_count = next_number(), width = next_number();
    g_autofree uint32_t *value_counts = g_new(uint32_t, width);
    for (size_t i = 0; i < width; i++)
        value_counts[i] = next_number();
    DatasetBuilder *builder = dataset_builder_new(value_counts, width, class_count);
    g_autofree double *values = g_new(double, width);
    for (double label; read_number(&label);) {
        uint64_t group = next_number();
        for (size_t i = 0; i < width; i++)
            values[i] = next_number();
        dataset_builder_add(builder, values, label, group);
    }
    return dataset_builder_finish(builder);
}

static json_t *report(const Dataset *data, const Comparison *comparison)
{
    g_auto(GStrv) classes = g_new0(char *, data->class_count + 1);
    for (size_t label = 0; label < data->class_count; label++)
        classes[label] = g_strdup_printf("%zu", label);
    return report_models(comparison, (const char *const *)classes);
}

static json_t *measure(const Dataset *data)
{
    size_t width = data->class_count;
    g_autofree double *probabilities = g_new(double, data->example_count *width);
    for (size_t i = 0; i < data->example_count; i++)
        memcpy(probabilities + i * width, dataset_pattern(data, data->examples[i].pattern),
               width * sizeof(double));
    g_autoptr(Comparison) comparison = g_malloc0(sizeof(Comparison) + sizeof(ModelResult));
    comparison->model_count = 1;
    comparison->models[0] =
        (ModelResult){.name = "given", .metrics = metrics_new(data, probabilities)};
    return report(data, comparison);
}

/* Each example becomes a group of its own, so that a stack can part them. */
static Dataset *first_group(const Dataset *data)
{
    g_autofree uint32_t *value_counts = g_new(uint32_t, data->attribute_count);
    for (size_t i = 0; i < data->attribute_count; i++)
        value_counts[i] = data->attributes[i].value_count;
    DatasetBuilder *builder =
        dataset_builder_new(value_counts, data->attribute_count, data->class_count);
    for (size_t i = 0; i < data->example_count; i++) {
        const Example *example = &data->examples[i];
        if (example->group == 0)
            dataset_builder_add(builder, dataset_pattern(data, example->pattern), example->label,
                                i);
    }
    return dataset_builder_finish(builder);
}

static json_t *predict(const Dataset *data, const char *name, const ClassifyOptions *options)
{
    g_autoptr(Dataset) training = first_group(data);
    g_autoptr(Model) model = model_fit(name, training, options, 1, nullptr);
    g_autofree double *probabilities = g_new(double, data->class_count);
    json_t *cells = json_array();
    for (size_t i = 0; i < data->example_count; i++) {
        if (data->examples[i].group == 0)
            continue;
        model_predict(model, dataset_pattern(data, data->examples[i].pattern), probabilities);
        for (size_t label = 0; label < data->class_count; label++)
            json_array_append_new(cells, json_real(probabilities[label]));
    }
    return cells;
}

static json_t *run(const Dataset *data, char **arguments)
{
    const char *mode = arguments[0];
    if (strcmp(mode, "metrics") == 0)
        return measure(data);
    ClassifyOptions options = {.neighbors = strtol(arguments[1], nullptr, 10),
                               .parents = strtol(arguments[2], nullptr, 10)};
    if (strcmp(mode, "compare") != 0)
        return predict(data, mode, &options);
    g_autoptr(Comparison) comparison =
        ensemble_compare(data, &options, strtoull(arguments[3], nullptr, 10), nullptr);
    return report(data, comparison);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    g_autoptr(Dataset) data = read_dataset();
    json_auto_t *result = run(data, argv + 1);
    return json_dumpf(result, stdout, JSON_COMPACT) == 0 ? 0 : 1;
}
