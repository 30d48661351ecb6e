#include "daemon/classify/report.h"

#include <math.h>

static const char *const MEASURE_NAMES[MEASURE_COUNT] = {
    [MEASURE_TP_RATE] = "tp_rate",     [MEASURE_FP_RATE] = "fp_rate",
    [MEASURE_PRECISION] = "precision", [MEASURE_RECALL] = "recall",
    [MEASURE_F] = "f_measure",         [MEASURE_MCC] = "mcc",
    [MEASURE_ROC_AREA] = "roc_area",   [MEASURE_PRC_AREA] = "prc_area",
};

/* Six decimals are more than any sample can support. */
static json_t *figure(double value)
{
    return isnan(value) ? json_null() : json_real(round(value * 1e6) / 1e6 + 0.0);
}

static void set_measures(json_t *row, const double *measures)
{
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        json_object_set_new(row, MEASURE_NAMES[measure],
                            figure(measures ? measures[measure] : NAN));
}

static json_t *class_row(const ClassMetrics *class, const char *name)
{
    json_t *row = json_pack("{s:s, s:I}", "class", name, "sessions", (json_int_t)class->size);
    set_measures(row, class->measures);
    json_t *roc = json_array();
    for (const RocPoint *point = class->roc; point < class->roc + class->roc_count; point++)
        json_array_append_new(roc,
                              json_pack("[o, o]", figure(point->fp_rate), figure(point->tp_rate)));
    json_object_set_new(row, "roc", roc);
    return row;
}

static void set_classes(json_t *row, const Metrics *metrics, const char *const *classes)
{
    size_t class_count = g_strv_length((char **)classes);
    json_t *names = json_array(), *confusion = json_array(), *per_class = json_array();
    for (size_t actual = 0; actual < class_count; actual++) {
        json_array_append_new(names, json_string(classes[actual]));
        if (!metrics)
            continue;
        json_t *counts = json_array();
        for (size_t predicted = 0; predicted < class_count; predicted++)
            json_array_append_new(
                counts, json_integer(metrics->confusion[actual * class_count + predicted]));
        json_array_append_new(confusion, counts);
        json_array_append_new(per_class, class_row(&metrics->classes[actual], classes[actual]));
    }
    json_object_set_new(row, "classes", names);
    json_object_set_new(row, "confusion", confusion);
    json_object_set_new(row, "per_class", per_class);
}

static const char *verdict(const ModelResult *model)
{
    if (!model || !model->metrics)
        return nullptr;
    if (model->beats_floor)
        return "better than the floor";
    return model->beats_chance
               ? "no better than the floor in accuracy, though it ranks above chance"
               : "no better than the floor";
}

static json_t *model_row(const Comparison *comparison, const ModelResult *model)
{
    const Metrics *metrics = model->metrics;
    json_t *row = json_pack("{s:s, s:b, s:b, s:s?, s:s?}", "model", model->name, "served",
                            model == comparison->served, "beats_floor", model->beats_floor,
                            "verdict", verdict(model), "reason", comparison->reason);
    json_object_set_new(row, "accuracy", figure(metrics ? metrics->accuracy : NAN));
    json_object_set_new(row, "error_rate", figure(metrics ? 1 - metrics->accuracy : NAN));
    json_object_set_new(row, "kappa", figure(metrics ? metrics->kappa : NAN));
    json_object_set_new(row, "mae", figure(metrics ? metrics->mae : NAN));
    json_object_set_new(row, "rmse", figure(metrics ? metrics->rmse : NAN));
    set_measures(row, metrics ? metrics->weighted : nullptr);
    json_object_set_new(row, "build_seconds", figure(model->build_seconds));
    return row;
}

json_t *report_models(const Comparison *comparison, const char *const *classes)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison->model_count; i++) {
        json_t *row = model_row(comparison, &comparison->models[i]);
        set_classes(row, comparison->models[i].metrics, classes);
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *report_summary(const Comparison *comparison)
{
    const ModelResult *served = comparison->served;
    json_t *row = json_pack("{s:s?, s:b, s:s?, s:s?}", "model", served ? served->name : nullptr,
                            "beats_floor", served && served->beats_floor, "verdict",
                            verdict(served), "reason", comparison->reason);
    json_object_set_new(row, "accuracy", figure(served ? served->metrics->accuracy : NAN));
    json_object_set_new(row, "floor_accuracy",
                        figure(served ? comparison->floor->metrics->accuracy : NAN));
    json_object_set_new(row, "roc_area",
                        figure(served ? served->metrics->weighted[MEASURE_ROC_AREA] : NAN));
    return row;
}
