/* Each model is a level plus a multiple of one pattern, fitted by weighted least squares. The best
 * has the lowest Bayesian information criterion, so every date or width must pay for itself. */
#include "daemon/cluster/shape.h"

#include <glib.h>
#include <math.h>

#include "daemon/cluster/period.h"
#include "daemon/cluster/surprise.h"

/* The part of the variation beyond noise that a model must explain to be worth naming. */
constexpr double LEAST_EXPLAINED = 0.5;
/* Four standard deviations, squared: among so many patterns, noise alone often reaches three. */
constexpr int LEAST_EVIDENCE = 16;
constexpr int LONGEST_SPIKE = 3;
/* A rise that has lasted for fewer days may yet fade, so it reads as a launch. */
constexpr int SHORTEST_STEP_UP = 5;
/* Two waves need three days for each of their strokes. */
constexpr int SHORTEST_WAVES = 12;

typedef struct {
    double weight; /* 1 / variance, or 0 on a missing day */
    double value;  /* the root of observed over expected sessions, less its mean */
} Sample;

typedef struct {
    int32_t first_day;
    int span;
    Sample *samples; /* per calendar day */
    double *pattern; /* room for `span` heights */
    double observed_days, weight, squares;

    Shape best;
    double best_cost;
} Search;

/* Weighted sums over a pattern's heights. */
typedef struct {
    double heights, squares, products;
} Sums;

static void sums_add(Sums *sums, Sample sample, double height)
{
    sums->heights += sample.weight * height;
    sums->squares += sample.weight * height * height;
    sums->products += sample.weight * height * sample.value;
}

/* What a pattern is called when the curve follows it and when it mirrors it, with days counted
 * from the first. CURVE_IRREGULAR rules that direction out. */
typedef struct {
    CurveKind upward, downward;
    double parameters;
    int day, last_day;
} Model;

static void consider(Search *search, Sums sums, Model model)
{
    CurveKind kind = sums.products > 0 ? model.upward : model.downward;
    double spread = sums.squares - sums.heights * sums.heights / search->weight;
    if (kind == CURVE_IRREGULAR || spread <= 1e-9 * sums.squares)
        return;
    double explained = sums.products * sums.products / spread, days = search->observed_days;
    if (explained < MAX(LEAST_EVIDENCE, LEAST_EXPLAINED * (search->squares - days)))
        return;
    /* No fit is believed to be much closer than the noise allows. */
    double left = search->squares - explained + days / 4;
    double cost = days * log(left) + model.parameters * log(days);
    if (cost < search->best_cost) {
        search->best =
            (Shape){kind, search->first_day + model.day, search->first_day + model.last_day};
        search->best_cost = cost;
    }
}

/* Lays the first `length` heights of the pattern over the days from `start`. */
static void consider_pattern(Search *search, int start, int length, Model model)
{
    Sums sums = {};
    for (int day = MAX(start, 0); day < MIN(start + length, search->span); day++)
        sums_add(&sums, search->samples[day], search->pattern[day - start]);
    consider(search, sums, model);
}

static void try_slopes(Search *search)
{
    static const double POWERS[] = {1, 0.6, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(POWERS); i++) {
        for (int day = 0; day < search->span; day++)
            search->pattern[day] = pow(day + 1, POWERS[i]);
        consider_pattern(search, 0, search->span,
                         (Model){CURVE_RISING, CURVE_FALLING, .parameters = i ? 1.5 : 1});
    }
}

static void try_weekends(Search *search)
{
    for (int day = 0; day < search->span; day++)
        search->pattern[day] = period_weekday(search->first_day + day) >= SATURDAY;
    /* One weekend is no habit. */
    if (search->span > DAYS_PER_WEEK + 1)
        consider_pattern(search, 0, search->span,
                         (Model){CURVE_WEEKENDS, CURVE_WEEKDAYS, .parameters = 1});
}

static void try_waves(Search *search)
{
    for (int stretch = -1; stretch <= 1 && search->span >= SHORTEST_WAVES; stretch++)
        for (int shift = -2; shift <= 2; shift++) {
            double waves = 2 + stretch / 4.0, middle = 0.5 + shift / 32.0;
            for (int day = 0; day < search->span; day++)
                search->pattern[day] =
                    cos(2 * G_PI * waves * ((double)day / search->span - middle));
            consider_pattern(search, 0, search->span, (Model){CURVE_W, CURVE_M, .parameters = 2});
        }
}

/* A stretch of days at another level than the rest. */
static Model plateau_model(const Search *search, int first, int last, int busiest)
{
    int length = last - first + 1;
    if (last == search->span - 1 && length > 1)
        return (Model){length < SHORTEST_STEP_UP ? CURVE_LAUNCH : CURVE_STEP_UP,
                       first > 1 ? CURVE_STEP_DOWN : CURVE_IRREGULAR, 2, first, last};
    if (length <= LONGEST_SPIKE)
        return (Model){CURVE_SPIKE, CURVE_IRREGULAR, length > 1 ? 3 : 2, busiest, last};
    return (Model){first ? CURVE_SEASON : CURVE_IRREGULAR, CURVE_IRREGULAR, 3, (first + last) / 2,
                   last};
}

static void try_plateaus(Search *search)
{
    const Sample *samples = search->samples;
    for (int first = 0; first < search->span; first++) {
        Sums sums = {};
        for (int last = first, busiest = first; last < search->span && samples[first].weight > 0;
             last++) {
            if (samples[last].weight == 0)
                continue;
            sums_add(&sums, samples[last], 1);
            if (samples[last].value > samples[busiest].value)
                busiest = last;
            Model model = plateau_model(search, first, last, busiest);
            if (sums.products < 0 && (first == last || (first > 0 && last < search->span - 1)))
                model = (Model){CURVE_IRREGULAR, CURVE_DIP, 3, first, last};
            consider(search, sums, model);
        }
    }
}

/* A jump that fades. It may come in the course of its first day, which is then lower. */
static void try_launches(Search *search)
{
    for (int fading = 2; 2 * fading <= search->span; fading += fading / 2) {
        int length = MIN(search->span, 4 * fading);
        for (int partial = 0; partial <= 1; partial++) {
            for (int day = 0; day < length; day++)
                search->pattern[day] = day < partial ? 0.6 : exp((double)(partial - day) / fading);
            for (int day = 1; day < search->span; day++)
                if (search->samples[day].weight > 0)
                    consider_pattern(search, day, length,
                                     (Model){CURVE_LAUNCH, CURVE_IRREGULAR, 3, day, day});
        }
    }
}

/* A bell whose flanks both lie within the window; upside down, it is a gentle dip. */
static void try_bells(Search *search)
{
    for (int half_days = 3; 3 * half_days <= 2 * search->span; half_days += (half_days + 1) / 4) {
        double width = half_days / 2.0;
        int half = (int)width, reach = MIN((int)(2.5 * width), (search->span - 1) / 2);
        for (int day = 0; day <= 2 * reach; day++)
            search->pattern[day] = exp(-pow((day - reach) / width, 2));
        for (int middle = half + 1; middle + half + 1 < search->span; middle += 1 + half / 8) {
            consider_pattern(search, middle - reach, 2 * reach + 1,
                             (Model){CURVE_SEASON, CURVE_IRREGULAR, 3, middle, middle});
            consider_pattern(search, middle - reach, 2 * reach + 1,
                             (Model){CURVE_IRREGULAR, CURVE_DIP, 4, middle - half, middle + half});
        }
    }
}

/* The root gives a count much the same noise on high days and on low ones. */
static void fill_samples(Search *search, const int32_t *days, const uint32_t *sessions,
                         const double *baseline, size_t count)
{
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        total += sessions[i];
    for (size_t i = 0; i < count; i++) {
        double expected = total * baseline[i] + 0.375;
        Sample *sample = &search->samples[days[i] - days[0]];
        /* Twice the root of a Poisson count has a variance of 1, and less when it is mostly 0. */
        double variance = 1 - exp(-1.3 * MAX(total * baseline[i], 0.1)) + DAILY_WOBBLE * expected;
        sample->weight = 4 * expected / variance;
        sample->value = sqrt((sessions[i] + 0.375) / expected);
        search->weight += sample->weight;
        sum += sample->weight * sample->value;
    }
    for (int day = 0; day < search->span; day++) {
        Sample *sample = &search->samples[day];
        sample->value -= sum / search->weight;
        search->squares += sample->weight * sample->value * sample->value;
    }
}

Shape shape_find(const int32_t *days, const uint32_t *sessions, const double *baseline,
                 size_t count)
{
    if (count == 0)
        return (Shape){.kind = CURVE_IRREGULAR};
    int span = days[count - 1] - days[0] + 1;
    g_autofree Sample *samples = g_new0(Sample, span);
    g_autofree double *pattern = g_new(double, span);
    Search search = {days[0], span, samples, pattern, .observed_days = (double)count};
    fill_samples(&search, days, sessions, baseline, count);

    search.best.kind = CURVE_IRREGULAR;
    search.best_cost = search.observed_days * log(search.squares + search.observed_days / 4);
    try_slopes(&search);
    try_weekends(&search);
    try_waves(&search);
    try_plateaus(&search);
    try_launches(&search);
    try_bells(&search);
    return search.best;
}

static const struct {
    const char *words;
    bool dated;
} WORDS[] = {
    [CURVE_IRREGULAR] = {"irregular", false},
    [CURVE_RISING] = {"rising", false},
    [CURVE_FALLING] = {"falling", false},
    [CURVE_LAUNCH] = {"a launch on", true},
    [CURVE_SPIKE] = {"a spike on", true},
    [CURVE_STEP_UP] = {"a step up on", true},
    [CURVE_STEP_DOWN] = {"a step down on", true},
    [CURVE_DIP] = {"a dip on", true},
    [CURVE_WEEKENDS] = {"weekends", false},
    [CURVE_WEEKDAYS] = {"weekdays", false},
    [CURVE_SEASON] = {"a season around", true},
    [CURVE_W] = {"a W", false},
    [CURVE_M] = {"an M", false},
};

static char *date_of(int32_t day)
{
    GDate date = period_date(day);
    return g_strdup_printf("%04d-%02d-%02d", g_date_get_year(&date), g_date_get_month(&date),
                           g_date_get_day(&date));
}

char *shape_words(Shape shape)
{
    if (!WORDS[shape.kind].dated)
        return g_strdup(WORDS[shape.kind].words);
    g_autofree char *day = date_of(shape.day), *last_day = date_of(shape.last_day);
    if (shape.kind == CURVE_DIP && shape.last_day > shape.day)
        return g_strdup_printf("a dip from %s to %s", day, last_day);
    return g_strdup_printf("%s %s", WORDS[shape.kind].words, day);
}
