#include "daemon/print/classify_print.h"

#include "api/row.h"
#include "store/models.h"

#define FLOOR_MODEL "majority"
constexpr int NAME_WIDTH = 16;
constexpr int FIGURE_WIDTH = 9;

/* Tables are lists of keys in the rows. They end with nullptr. */
static const char *const BRIEF[] = {"accuracy", "kappa", "mcc", "roc_area", "rmse", nullptr};
static const char *const OVERALL[] = {"accuracy", "error_rate",    "kappa", "mae",
                                      "rmse",     "build_seconds", nullptr};
static const char *const RATES[] = {"tp_rate", "fp_rate",  "precision", "recall", "f_measure",
                                    "mcc",     "roc_area", "prc_area",  nullptr};

static const char *text_at(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static double number_at(const json_t *row, const char *key)
{
    return json_number_value(json_object_get(row, key));
}

static bool holds(const json_t *row, const char *key)
{
    return json_is_true(json_object_get(row, key));
}

static bool is_floor(const json_t *model)
{
    return g_strcmp0(text_at(model, "model"), FLOOR_MODEL) == 0;
}

static bool is_served(const json_t *model)
{
    return holds(model, "served");
}

static bool beats_floor(const json_t *model)
{
    return holds(model, "beats_floor");
}

static const json_t *find_model(const json_t *models, bool (*matches)(const json_t *model))
{
    for (size_t i = 0; i < json_array_size(models); i++)
        if (matches(json_array_get(models, i)))
            return json_array_get(models, i);
    return nullptr;
}

static int column_width(const char *key)
{
    return MAX(FIGURE_WIDTH, (int)strlen(key));
}

static void print_heading(const char *const *keys, FILE *out)
{
    fprintf(out, "  %-*s", NAME_WIDTH, "model");
    for (; *keys; keys++)
        fprintf(out, " %*s", column_width(*keys), *keys);
    fputc('\n', out);
}

static void print_figures(const json_t *model, const json_t *figures, const char *const *keys,
                          FILE *out)
{
    fprintf(out, "  %-*s", NAME_WIDTH, text_at(model, "model"));
    for (; *keys; keys++)
        fprintf(out, " %*.3f", column_width(*keys), number_at(figures, *keys));
}

static void print_table(const json_t *models, const char *const *keys, const char *best, FILE *out)
{
    print_heading(keys, out);
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *model = json_array_get(models, i);
        print_figures(model, model, keys, out);
        if (is_served(model) || is_floor(model))
            fprintf(out, "  %s", is_floor(model) ? "floor" : best);
        fputc('\n', out);
    }
}

static void print_class(const json_t *model, size_t class, FILE *out)
{
    const json_t *names = json_object_get(model, "classes");
    g_autofree char *name = row_printable(json_string_value(json_array_get(names, class)));
    fprintf(out, "  %s\n", name);
}

static void print_classes(const json_t *model, FILE *out)
{
    const json_t *classes = json_object_get(model, "per_class");
    print_heading(RATES, out);
    for (size_t class = 0; class < json_array_size(classes); class++) {
        print_figures(model, json_array_get(classes, class), RATES, out);
        print_class(model, class, out);
    }
}

static void print_confusion(const json_t *model, FILE *out)
{
    const json_t *matrix = json_object_get(model, "confusion");
    json_int_t largest = 0;
    size_t count = json_array_size(matrix);
    for (size_t cell = 0; cell < count * count; cell++)
        largest = MAX(largest, json_integer_value(json_array_get(
                                   json_array_get(matrix, cell / count), cell % count)));
    int width = snprintf(nullptr, 0, "%" JSON_INTEGER_FORMAT, largest);
    for (size_t actual = 0; actual < count; actual++) {
        fputc(' ', out);
        for (size_t predicted = 0; predicted < count; predicted++)
            fprintf(out, " %*" JSON_INTEGER_FORMAT, width,
                    json_integer_value(json_array_get(json_array_get(matrix, actual), predicted)));
        print_class(model, actual, out);
    }
}

static gint compare_by_accuracy(gconstpointer a, gconstpointer b)
{
    double left = number_at(*(json_t *const *)a, "accuracy");
    double right = number_at(*(json_t *const *)b, "accuracy");
    return (left < right) - (left > right);
}

static json_t *rank_by_accuracy(const json_t *models)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(models); i++)
        g_ptr_array_add(order, json_array_get(models, i));
    g_ptr_array_sort(order, compare_by_accuracy);
    json_t *ranked = json_array();
    for (size_t i = 0; i < order->len; i++)
        json_array_append(ranked, order->pdata[i]);
    return ranked;
}

void classify_print_comparison(const json_t *models, FILE *out)
{
    const json_t *best = find_model(models, is_served);
    if (!best) {
        fprintf(out, "No models: %s.\n", text_at(json_array_get(models, 0), "reason"));
        return;
    }
    const char *name = text_at(best, "model");
    g_autoptr(json_t) ranked = rank_by_accuracy(models);
    fputs("\nRanked by accuracy\n", out);
    print_table(ranked, OVERALL, "best ROC area", out);
    fputs("\nWeighted by class\n", out);
    print_table(ranked, RATES, "best", out);
    fprintf(out, "\nEach class under %s\n", name);
    print_classes(best, out);
    fprintf(out, "\nConfusion under %s: a row per actual class, a column per predicted one\n",
            name);
    print_confusion(best, out);

    fprintf(out, "\nThe best model by ROC area, %s, is %s.\n", name, text_at(best, "verdict"));
    fprintf(out, "%s always giving the commonest class, which is right %.1f%% of the time.\n",
            find_model(models, beats_floor) ? "The floor is" : "No model beats",
            100 * number_at(find_model(models, is_floor), "accuracy"));
}

static bool print_target(Store *store, const json_t *summary, FILE *out, GError **error)
{
    const char *target = text_at(summary, "target");
    if (text_at(summary, "reason")) {
        fprintf(out, "No models for %s: %s.\n", target, text_at(summary, "reason"));
        return true;
    }
    g_autoptr(json_t) models = store_load_models(store, target, error);
    if (!models)
        return false;
    fprintf(out, "Models for %s, cross-validated on %.0f of %.0f sessions from %s to %s\n", target,
            number_at(summary, "sessions"), number_at(summary, "sessions_available"),
            text_at(summary, "from"), text_at(summary, "to"));
    print_table(models, BRIEF, "served", out);
    fprintf(out, "  The served model, %s, is %s.\n", text_at(summary, "model"),
            text_at(summary, "verdict"));
    if (text_at(summary, "note"))
        fprintf(out, "  Note: %s.\n", text_at(summary, "note"));
    return true;
}

bool classify_print_stored(Store *store, FILE *out, GError **error)
{
    g_autoptr(json_t) summaries = store_load_model_targets(store, error);
    if (!summaries)
        return false;
    for (size_t i = 0; i < json_array_size(summaries); i++)
        if (!print_target(store, json_array_get(summaries, i), out, error))
            return false;
    return true;
}
