/* The input is an ARFF file. */
#include <math.h>

#include "daemon/classify/arff.h"
#include "tests/fuzz/fuzz.h"

static void check_example(const Dataset *data, const Example *example)
{
    g_assert(example->label < data->class_count && example->pattern < data->pattern_count);
    const double *values = dataset_pattern(data, example->pattern);
    for (size_t i = 0; i < data->attribute_count; i++) {
        uint32_t count = data->attributes[i].value_count;
        if (isnan(values[i]))
            continue;
        g_assert(fabs(values[i]) <= ARFF_MAX_NUMBER);
        g_assert(count == 0 || (values[i] >= 0 && values[i] < count));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(Arff) arff = arff_parse((const char *)data, size, &error);
    if (!arff) {
        g_assert(error && g_str_has_prefix(error->message, "line "));
        return 0;
    }
    g_assert(g_strv_length(arff->classes) == arff->data->class_count);
    for (char **name = arff->classes; *name; name++)
        g_assert(g_utf8_validate(*name, -1, nullptr));
    for (size_t i = 0; i < arff->data->example_count; i++)
        check_example(arff->data, &arff->data->examples[i]);
    return 0;
}
