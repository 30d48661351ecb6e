#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "api/route.h"
#include "daemon/classify/arff.h"
#include "daemon/classify/folds.h"
#include "daemon/classify/report.h"
#include "daemon/commands/command.h"
#include "daemon/ingest/input.h"
#include "daemon/print/classify_print.h"

constexpr int MAX_FILE_MEBIBYTES = 512; /* once unpacked */

static Arff *read_arff(int descriptor, GError **error)
{
    g_autoptr(Input) input = input_open(descriptor, error);
    if (!input)
        return nullptr;
    g_autoptr(GString) text = g_string_new(nullptr);
    char piece[1 << 16];
    for (size_t length; (length = input_read(input, (int64_t)text->len, piece, sizeof piece));) {
        if (text->len + length > (size_t)MAX_FILE_MEBIBYTES << 20) {
            g_set_error(error, ARFF_ERROR, 0, "it holds more than %d MiB", MAX_FILE_MEBIBYTES);
            return nullptr;
        }
        g_string_append_len(text, piece, (gssize)length);
    }
    return input_check(input, error) ? arff_parse(text->str, text->len, error) : nullptr;
}

static Arff *load_arff(const char *path, GError **error)
{
    int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot open %s: %s", path,
                    g_strerror(errno));
        return nullptr;
    }
    Arff *arff = read_arff(descriptor, error);
    close(descriptor);
    if (!arff)
        g_prefix_error(error, "%s: ", path);
    return arff;
}

static void print_json(const json_t *models)
{
    const Column *columns = route_models.columns;
    g_autofree Cell *cells = g_new(Cell, columns_count(columns));
    g_autoptr(GString) text = g_string_new("{\"items\":[");
    for (size_t i = 0; i < json_array_size(models); i++) {
        g_string_append(text, i ? ",\n" : "\n");
        row_from_json(columns, json_array_get(models, i), cells);
        row_append_json(text, columns, cells);
    }
    printf("%s\n]}\n", text->str);
}

static void print_tables(const Arff *arff, uint64_t seed, const json_t *models)
{
    g_autofree char *relation = row_printable(arff->relation);
    printf("%s: %zu rows, %zu attributes, %zu classes; %d-fold cross-validation with seed "
           "%" G_GUINT64_FORMAT "\n",
           relation, arff->data->example_count, arff->data->attribute_count,
           arff->data->class_count, FOLD_COUNT, seed);
    classify_print_comparison(models, stdout);
}

static bool run_evaluate(Invocation *invocation, GError **error)
{
    gboolean json = false;
    g_autofree char *seed_text = nullptr;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the rows of /v1/models/{target}", nullptr},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &seed_text, "Deals the folds (default 1)", "N"},
        {},
    };
    if (!invocation_parse(invocation, options, error))
        return false;
    if (invocation->argument_count != 1)
        return invocation_misused(error, "evaluate takes one ARFF file");
    guint64 seed = 1;
    if (seed_text && !g_ascii_string_to_unsigned(seed_text, 10, 0, G_MAXUINT64, &seed, nullptr))
        return invocation_misused(error, "--seed must be a whole number from 0 up");

    g_autoptr(Arff) arff = load_arff(invocation->arguments[0], error);
    if (!arff)
        return false;
    if (arff->unlabelled)
        g_message("rows skipped because their class is missing: %zu", arff->unlabelled);
    g_autoptr(Comparison) comparison =
        ensemble_compare(arff->data, &invocation->settings->classify, seed, nullptr);
    g_autoptr(json_t) models = report_models(comparison, (const char *const *)arff->classes);
    if (json)
        print_json(models);
    else
        print_tables(arff, seed, models);
    return true;
}

const Command command_evaluate = {
    .name = "evaluate",
    .arguments = "FILE.arff",
    .summary = "Compare the ensemble's models on a data set\n"
               "The last attribute is the class. The file may be compressed; - is standard input.",
    .examples = "  cleopatra evaluate iris.arff\n"
                "  cleopatra evaluate vote.arff.gz --json --seed 7 --set classify.neighbors=1\n",
    .run = run_evaluate,
};
