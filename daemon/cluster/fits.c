#include "daemon/cluster/fits.h"

#include "daemon/math/parallel.h"
#include "daemon/math/series.h"

/* A leader must gain this share of what following the curve would. Else a busy page that barely
 * leans the same way would join, and drown the curve. */
constexpr double IN_STEP = 0.3;

constexpr double NEGLIGIBLE_SHARE = 0.003;

/* A larger batch starts threads less often, and has more to redo when a curve changes. So it
 * doubles, or halves when more than this many curves were fitted again. */
constexpr int MOST_REFITS = 1000;
constexpr int FEWEST_SQUADS = 4;
constexpr int MOST_SQUADS = 128;

/* Leaders that try the same curves. */
typedef struct {
    size_t count;
    size_t clusters; /* they try those below this */
    size_t leaders[COHORT_SIZE];
    double totals[COHORT_SIZE];
    GArray *fits[COHORT_SIZE]; /* with those of curves that have since changed */
    Cohort *cohort;
} Squad;

struct Fits {
    Pools *pools;
    const bool *tried;
    size_t next; /* the leaders before this have been taken */
    size_t end;  /* and those before this have been in a batch */
    Squad *squads;
    size_t squad_count, squad_limit;
    size_t refits;   /* in this batch */
    uint16_t *seats; /* per leader of the batch: squad * COHORT_SIZE + its place there */
};

bool shapes_curve(const Leader *leader, double total)
{
    return leader->total > NEGLIGIBLE_SHARE * total;
}

Fits *fits_new(Pools *pools, const bool *tried)
{
    if (!pools->holdouts)
        pools->holdouts = g_new0(Fit, pools->leaders->count);
    Fits *fits = g_new(Fits, 1);
    *fits = (Fits){pools, tried, .squads = g_new0(Squad, MOST_SQUADS), .squad_limit = FEWEST_SQUADS,
                   .seats = g_new(uint16_t, pools->leaders->count)};
    return fits;
}

static void clear_batch(Fits *fits)
{
    for (Squad *squad = fits->squads; squad < fits->squads + fits->squad_count; squad++) {
        cohort_free(squad->cohort);
        for (size_t i = 0; i < squad->count; i++)
            g_array_unref(squad->fits[i]);
    }
    fits->squad_count = fits->refits = 0;
}

void fits_free(Fits *fits)
{
    clear_batch(fits);
    g_free(fits->squads);
    g_free(fits->seats);
    g_free(fits);
}

static bool is_in_step(double total, double gain, double strength)
{
    return gain + GAIN_NOISE >= IN_STEP * total * strength;
}

/* At most CURVES_AT_ONCE. */
static void fit_curves(const Pools *pools, Squad *squad, size_t first, size_t count)
{
    Gains gains[CURVES_AT_ONCE];
    curves_fit(pools->curves, first, count, squad->cohort, gains);
    for (size_t cluster = first; cluster < first + count; cluster++) {
        Fit fit = {cluster, pools->curve_rosters[cluster],
                   .strength = curves_strength(pools->curves, cluster)};
        for (size_t i = 0; i < squad->count; i++) {
            fit.gain = gains[cluster - first][i];
            if (is_in_step(squad->totals[i], fit.gain, fit.strength))
                g_array_append_val(squad->fits[i], fit);
        }
    }
}

/* The fit of a leader to the rest of its cluster; nullptr unless there is a rest, and it shapes
 * the curve. */
static const Fit *hold_out(const Pools *pools, const Squad *squad, size_t place)
{
    size_t index = squad->leaders[place], days = pools->sums->width;
    const Leader *leader = &pools->leaders->leaders[index];
    int32_t own = pools->partition->labels[index];
    if (own == NOISE || pools->sizes[own] == 1 ||
        !shapes_curve(leader, pools->totals[own] - leader->total))
        return nullptr;
    Fit *fit = &pools->holdouts[index];
    fit->cluster = (size_t)own;
    if (fit->roster == pools->rosters[own])
        return fit;

    g_autofree float *rest = g_memdup2(points_row(pools->sums, fit->cluster), days * sizeof *rest);
    series_add(rest, leaders_counts(pools->leaders, index), -1, days);
    g_autoptr(Curves) curve = curves_new(pools->baseline, days, 1);
    curves_set(curve, 0, rest);
    Gains gains;
    curves_fit(curve, 0, 1, squad->cohort, &gains);
    *fit = (Fit){fit->cluster, pools->rosters[own], gains[place], curves_strength(curve, 0)};
    return fit;
}

static void fit_squad(size_t index, unsigned, void *context)
{
    Fits *fits = context;
    const Pools *pools = fits->pools;
    Squad *squad = &fits->squads[index];
    const float *series[COHORT_SIZE];
    for (size_t i = 0; i < squad->count; i++) {
        series[i] = leaders_counts(pools->leaders, squad->leaders[i]);
        squad->totals[i] = pools->leaders->leaders[squad->leaders[i]].total;
        squad->fits[i] = g_array_new(false, false, sizeof(Fit));
    }
    squad->cohort = cohort_new(series, squad->count, pools->sums->width);
    for (size_t first = 0; first < squad->clusters; first += CURVES_AT_ONCE)
        fit_curves(pools, squad, first, MIN(CURVES_AT_ONCE, squad->clusters - first));
    for (size_t i = 0; i < squad->count; i++)
        hold_out(pools, squad, i);
}

/* False when the batch has no room for it. `open` has the last squad of each kind. */
static bool seat_leader(Fits *fits, size_t leader, Squad *open[2])
{
    /* A leader in company need not try the lone ones: each of those tries its cluster. */
    const Pools *pools = fits->pools;
    int32_t own = pools->partition->labels[leader];
    bool in_company = own != NOISE && (size_t)own < pools->shared;
    Squad *squad = open[in_company];
    if (!squad || squad->count == COHORT_SIZE) {
        if (fits->squad_count == fits->squad_limit)
            return false;
        squad = open[in_company] = &fits->squads[fits->squad_count++];
        squad->count = 0;
        squad->clusters = in_company ? pools->shared : pools->sums->count;
    }
    fits->seats[leader] = (uint16_t)((size_t)(squad - fits->squads) * COHORT_SIZE + squad->count);
    squad->leaders[squad->count++] = leader;
    return true;
}

static void fit_batch(Fits *fits)
{
    size_t wanted = fits->refits > MOST_REFITS ? fits->squad_limit / 2 : fits->squad_limit * 2;
    fits->squad_limit = CLAMP(wanted, FEWEST_SQUADS, MOST_SQUADS);
    clear_batch(fits);
    Squad *open[2] = {};
    while (fits->end < fits->pools->leaders->count &&
           (!fits->tried[fits->end] || seat_leader(fits, fits->end, open)))
        fits->end++;
    parallel_for(fits->squad_count, fit_squad, fits);
}

const GArray *fits_take(Fits *fits, size_t leader)
{
    if (leader >= fits->end)
        fit_batch(fits);
    fits->next = leader + 1;
    const Pools *pools = fits->pools;
    const Squad *squad = &fits->squads[fits->seats[leader] / COHORT_SIZE];
    size_t place = fits->seats[leader] % COHORT_SIZE;
    const Fit *holdout = hold_out(pools, squad, place);

    GArray *found = squad->fits[place];
    for (guint i = found->len; i-- > 0;) {
        const Fit *fit = &g_array_index(found, Fit, i);
        if (fit->roster != pools->curve_rosters[fit->cluster] ||
            (holdout && fit->cluster == holdout->cluster))
            g_array_remove_index_fast(found, i);
    }
    if (holdout && is_in_step(squad->totals[place], holdout->gain, holdout->strength))
        g_array_append_vals(found, holdout, 1);
    return found;
}

void fits_renew(Fits *fits, size_t cluster)
{
    for (Squad *squad = fits->squads; squad < fits->squads + fits->squad_count; squad++) {
        if (cluster < squad->clusters && squad->leaders[squad->count - 1] >= fits->next) {
            fit_curves(fits->pools, squad, cluster, 1);
            fits->refits++;
        }
    }
}
