#include "daemon/cluster/fits.h"

#include "daemon/math/parallel.h"
#include "daemon/math/series.h"

/* A leader must gain this share of what following the curve would. Else a busy page that barely
 * leans the same way would join, and drown the curve. */
constexpr double IN_STEP = 0.3;

constexpr double NEGLIGIBLE_SHARE = 0.003;

/* A larger batch starts threads less often, and has more to redo when a curve changes. So it
 * doubles, or halves when more than this many curves were fitted again. */
constexpr int MOST_REFITS = 400;
constexpr int FEWEST_SQUADS = 4;
constexpr int MOST_SQUADS = 128;

/* Of all leaders together: at most 200 MB. */
constexpr size_t MOST_KEPT_FITS = 3000000;

constexpr size_t NO_HEIR = SIZE_MAX;

/* What is known of a leader. */
typedef struct {
    GArray *fits;    /* with those of curves that have since changed; nullptr when none are kept */
    bool tried_lone; /* they cover the curves of lone leaders too */
    Fit holdout;     /* its last fit to the rest of its cluster */
    uint32_t squad, place;
} Dossier;

/* Leaders that need the same curves fitted. */
typedef struct {
    size_t clusters; /* they try those below this */
    bool remembers;  /* their fits of the last pass cover all of those that it had */
    size_t count;
    size_t leaders[COHORT_SIZE];
    double totals[COHORT_SIZE];
    Cohort *cohort;
} Squad;

typedef struct {
    Roster roster;  /* when the pass began */
    bool inherited; /* the last pass had it from start to end */
    bool changed;
} Tenure;

struct Fits {
    const Pools *pools;
    Dossier *dossiers;
    GArray *taken; /* what fits_take gave last */

    /* Of this pass. */
    const bool *tried;
    GArray *tenures; /* per curve */
    size_t *heirs;   /* per curve of the last pass: the one that inherited it, or NO_HEIR */
    size_t kept;
    size_t next; /* the leaders before this have been taken */
    size_t end;  /* and those before this have been in a batch */

    /* Of this batch. */
    Squad squads[MOST_SQUADS];
    size_t squad_count, squad_limit;
    size_t refits;
};

bool shapes_curve(const Leader *leader, double total)
{
    return leader->total > NEGLIGIBLE_SHARE * total;
}

Fits *fits_new(const Pools *pools)
{
    Fits *fits = g_new0(Fits, 1);
    fits->pools = pools;
    fits->dossiers = g_new0(Dossier, pools->leaders->count);
    fits->taken = g_array_new(false, false, sizeof(Fit));
    fits->tenures = g_array_new(false, false, sizeof(Tenure));
    return fits;
}

static void clear_batch(Fits *fits)
{
    for (size_t i = 0; i < fits->squad_count; i++)
        cohort_free(fits->squads[i].cohort);
    fits->squad_count = fits->refits = 0;
}

static void forget(Dossier *dossier)
{
    g_clear_pointer(&dossier->fits, g_array_unref);
}

void fits_free(Fits *fits)
{
    clear_batch(fits);
    for (size_t leader = 0; leader < fits->pools->leaders->count; leader++)
        forget(&fits->dossiers[leader]);
    g_free(fits->dossiers);
    g_array_unref(fits->taken);
    g_array_unref(fits->tenures);
    g_free(fits->heirs);
    g_free(fits);
}

static Tenure *tenure_of(const Fits *fits, size_t cluster)
{
    return &g_array_index(fits->tenures, Tenure, cluster);
}

static void find_heirs(Fits *fits)
{
    const Pools *pools = fits->pools;
    g_autoptr(GArray) before = fits->tenures;
    fits->tenures = g_array_new(false, false, sizeof(Tenure));
    for (size_t cluster = 0; cluster < pools->sums->count; cluster++)
        g_array_append_vals(fits->tenures, &(Tenure){.roster = pools->curve_rosters[cluster]}, 1);
    fits->heirs = g_renew(size_t, fits->heirs, before->len);
    for (guint i = 0; i < before->len; i++) {
        const Tenure *old = &g_array_index(before, Tenure, i);
        fits->heirs[i] = NO_HEIR;
        for (size_t cluster = 0; cluster < pools->sums->count && !old->changed; cluster++) {
            if (pools->curve_rosters[cluster] == old->roster) {
                fits->heirs[i] = cluster;
                tenure_of(fits, cluster)->inherited = true;
            }
        }
    }
}

void fits_start_pass(Fits *fits, const bool *tried)
{
    clear_batch(fits);
    find_heirs(fits);
    fits->tried = tried;
    fits->kept = fits->next = fits->end = fits->squad_limit = 0;
    for (size_t leader = 0; leader < fits->pools->leaders->count; leader++)
        if (!tried[leader])
            forget(&fits->dossiers[leader]);
}

static bool is_in_step(double total, double gain, double strength)
{
    return gain + GAIN_NOISE >= IN_STEP * total * strength;
}

/* At most CURVES_AT_ONCE. */
static void fit_curves(const Fits *fits, const Squad *squad, size_t first, size_t count)
{
    const Pools *pools = fits->pools;
    Gains gains[CURVES_AT_ONCE];
    curves_fit(pools->curves, first, count, squad->cohort, gains);
    for (size_t cluster = first; cluster < first + count; cluster++) {
        Fit fit = {cluster, pools->curve_rosters[cluster],
                   .strength = curves_strength(pools->curves, cluster)};
        for (size_t i = 0; i < squad->count; i++) {
            fit.gain = gains[cluster - first][i];
            if (is_in_step(squad->totals[i], fit.gain, fit.strength) &&
                squad->leaders[i] >= fits->next)
                g_array_append_val(fits->dossiers[squad->leaders[i]].fits, fit);
        }
    }
}

/* The fit of a leader to the rest of its cluster; nullptr unless there is a rest, and it shapes
 * the curve. */
static const Fit *hold_out(const Fits *fits, size_t index)
{
    const Pools *pools = fits->pools;
    size_t days = pools->sums->width;
    const Leader *leader = &pools->leaders->leaders[index];
    int32_t own = pools->partition->labels[index];
    if (own == NOISE || pools->sizes[own] == 1 ||
        !shapes_curve(leader, pools->totals[own] - leader->total))
        return nullptr;
    Dossier *dossier = &fits->dossiers[index];
    Fit *fit = &dossier->holdout;
    fit->cluster = (size_t)own;
    if (fit->roster == pools->rosters[own])
        return fit;

    g_autofree float *rest = g_memdup2(points_row(pools->sums, fit->cluster), days * sizeof *rest);
    series_add(rest, leaders_counts(pools->leaders, index), -1, days);
    g_autoptr(Curves) curve = curves_new(pools->baseline, days, 1);
    curves_set(curve, 0, rest);
    Gains gains;
    curves_fit(curve, 0, 1, fits->squads[dossier->squad].cohort, &gains);
    *fit =
        (Fit){fit->cluster, pools->rosters[own], gains[dossier->place], curves_strength(curve, 0)};
    return fit;
}

/* Leaves the fits of the last pass that still hold, under the new numbers of their curves. */
static void inherit_fits(const Fits *fits, const Squad *squad, Dossier *dossier)
{
    if (!dossier->fits)
        dossier->fits = g_array_new(false, false, sizeof(Fit));
    guint kept = 0;
    for (guint i = 0; i < dossier->fits->len && squad->remembers; i++) {
        Fit fit = g_array_index(dossier->fits, Fit, i);
        fit.cluster = fits->heirs[fit.cluster];
        if (fit.cluster < squad->clusters)
            g_array_index(dossier->fits, Fit, kept++) = fit;
    }
    g_array_set_size(dossier->fits, kept);
}

static bool needs_fitting(const Fits *fits, const Squad *squad, size_t cluster)
{
    return cluster < squad->clusters &&
           (!squad->remembers || !tenure_of(fits, cluster)->inherited ||
            tenure_of(fits, cluster)->changed);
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
        inherit_fits(fits, squad, &fits->dossiers[squad->leaders[i]]);
    }
    squad->cohort = cohort_new(series, squad->count, pools->sums->width);
    for (size_t first = 0, count; first < squad->clusters; first += MAX(count, 1)) {
        for (count = 0; count < CURVES_AT_ONCE && needs_fitting(fits, squad, first + count);)
            count++;
        if (count > 0)
            fit_curves(fits, squad, first, count);
    }
    for (size_t i = 0; i < squad->count; i++)
        hold_out(fits, squad->leaders[i]);
}

/* False when the batch has no room for it. `open` has the last squad of each kind. */
static bool seat_leader(Fits *fits, size_t leader, Squad *open[2][2])
{
    /* A leader in company need not try the lone ones: each of those tries its cluster. */
    const Pools *pools = fits->pools;
    Dossier *dossier = &fits->dossiers[leader];
    int32_t own = pools->partition->labels[leader];
    bool tries_lone = own == NOISE || (size_t)own >= pools->shared;
    bool remembers = dossier->fits && (dossier->tried_lone || !tries_lone);
    Squad *squad = open[tries_lone][remembers];
    if (!squad || squad->count == COHORT_SIZE) {
        if (fits->squad_count == fits->squad_limit)
            return false;
        squad = open[tries_lone][remembers] = &fits->squads[fits->squad_count++];
        *squad = (Squad){.clusters = tries_lone ? pools->sums->count : pools->shared,
                         .remembers = remembers};
    }
    dossier->tried_lone = tries_lone;
    dossier->squad = (uint32_t)(squad - fits->squads);
    dossier->place = (uint32_t)squad->count;
    squad->leaders[squad->count++] = leader;
    return true;
}

static void fit_batch(Fits *fits)
{
    size_t wanted = fits->refits > MOST_REFITS ? fits->squad_limit / 2 : fits->squad_limit * 2;
    fits->squad_limit = CLAMP(wanted, FEWEST_SQUADS, MOST_SQUADS);
    clear_batch(fits);
    Squad *open[2][2] = {};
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
    Dossier *dossier = &fits->dossiers[leader];
    const Fit *holdout = hold_out(fits, leader);
    g_array_set_size(fits->taken, dossier->fits->len + 1);
    Fit *taken = (Fit *)fits->taken->data;
    guint count = 0;
    for (guint i = 0; i < dossier->fits->len; i++) {
        const Fit *fit = &g_array_index(dossier->fits, Fit, i);
        if (fit->roster == pools->curve_rosters[fit->cluster] &&
            !(holdout && fit->cluster == holdout->cluster))
            taken[count++] = *fit;
    }
    if (holdout &&
        is_in_step(pools->leaders->leaders[leader].total, holdout->gain, holdout->strength))
        taken[count++] = *holdout;

    fits->kept += dossier->fits->len;
    if (fits->kept > MOST_KEPT_FITS)
        forget(dossier);
    return g_array_set_size(fits->taken, count);
}

void fits_renew(Fits *fits, size_t cluster)
{
    tenure_of(fits, cluster)->changed = true;
    for (Squad *squad = fits->squads; squad < fits->squads + fits->squad_count; squad++) {
        if (cluster < squad->clusters && squad->leaders[squad->count - 1] >= fits->next) {
            fit_curves(fits, squad, cluster, 1);
            fits->refits++;
        }
    }
}
