#include "daemon/loop/step_meter.h"

#include "api/metrics_text.h"

static const char *const step_names[STEP_COUNT] = {
    [STEP_READ] = "read",
    [STEP_ROLL_UP] = "roll_up",
    [STEP_JOB] = "analyze",
    [STEP_WATCH] = "watch",
};

void step_meter_add(StepMeter *meter, Step step, double seconds, bool failed)
{
    meter->runs[step]++;
    meter->seconds[step] += seconds;
    meter->failures[step] += failed;
    meter->last_seconds[step] = seconds;
    meter->last_failed[step] = failed;
}

/* The label is not "job", which Prometheus keeps for itself. */
static void add_steps(MetricFamily family, const double values[STEP_COUNT])
{
    for (Step step = 0; step < STEP_COUNT; step++)
        metrics_add(family, values[step], "step", step_names[step], nullptr);
}

void step_meter_write(const StepMeter *meter, GString *text)
{
    metrics_declare(text, "job_duration_seconds", "summary", "The time that a step has taken.");
    add_steps((MetricFamily){text, "job_duration_seconds_sum"}, meter->seconds);
    add_steps((MetricFamily){text, "job_duration_seconds_count"}, meter->runs);
    add_steps(metrics_begin(text, "job_last_duration_seconds", "The time that it took last."),
              meter->last_seconds);
    add_steps(metrics_begin(text, "job_failures_total", "How often a step has failed."),
              meter->failures);
    add_steps(metrics_begin(text, "job_failing", "1 from a step's failure to its next success."),
              meter->last_failed);
}
