#include <math.h>

#include "api/posted.h"
#include "api/runs.h"
#include "api/served.h"
#include "daemon/history/cluster_paths.h"
#include "daemon/history/pages.h"
#include "daemon/history/support.h"
#include "store/models.h"

static const Column prediction_columns[] = {
    {"class", COLUMN_TEXT, "The likeliest class.", .nullable = true},
    {"probabilities", COLUMN_OBJECT, "By class.", .nullable = true,
     .element = &(const Column){.type = COLUMN_REAL}},
    {"model", COLUMN_TEXT, "The model that answered.", .nullable = true},
    {"beats_floor", COLUMN_BOOLEAN, "Whether it does better than the commonest class."},
    {"verdict", COLUMN_TEXT, "That comparison in words.", .nullable = true},
    {"reason", COLUMN_TEXT, "Why there is no class, or null.", .nullable = true},
    {},
};

static const Column answer_columns[] = {
    {"targets", COLUMN_OBJECT, "The prediction for each target, by its name.",
     .element = &(const Column){.type = COLUMN_OBJECT, .members = prediction_columns}},
    {"cluster", COLUMN_PATH_ID, "The cluster that the session follows, or null.", .nullable = true},
    {"label", COLUMN_TEXT, "That cluster's label, or null.", .nullable = true},
    {"pages", COLUMN_ARRAY, "The session's page views, as the history names them.",
     .element = &column_any_text},
    {"declared", COLUMN_BOOLEAN, "Whether its agent, or bots.agents, declares a robot."},
    {},
};

static json_t *no_prediction(const char *reason)
{
    return json_pack("{s:n, s:n, s:n, s:b, s:n, s:s}", "class", "probabilities", "model",
                     "beats_floor", false, "verdict", "reason", reason);
}

static json_t *predict(const Target *target, const ServedModel *served, const json_t *summary,
                       const PostedSession *posted)
{
    double values[FEATURE_COUNT];
    Question question = {.session = &posted->session, .options = &served->blueprint->options};
    const char *reason = target_row(target, &question, values);
    if (reason)
        return no_prediction(reason);
    const Feature *features[FEATURE_COUNT];
    size_t count = target_features(target, features);
    for (size_t i = 0; i < count; i++)
        if (features[i]->needs & ~posted->known)
            values[i] = NAN;

    g_autofree double *probabilities = g_new(double, g_strv_length((char **)target->classes));
    model_predict(served->model, values, probabilities);
    json_t *by_class = json_object();
    size_t best = 0;
    for (size_t i = 0; target->classes[i]; i++) {
        json_object_set_new(by_class, target->classes[i], json_real(probabilities[i]));
        best = probabilities[i] > probabilities[best] ? i : best;
    }
    return json_pack("{s:s, s:o, s:s, s:O?, s:O?, s:n}", "class", target->classes[best],
                     "probabilities", by_class, "model", served->blueprint->model, "beats_floor",
                     json_object_get(summary, "beats_floor"), "verdict",
                     json_object_get(summary, "verdict"), "reason");
}

static const json_t *summary_of(const json_t *summaries, const Target *target)
{
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        const json_t *summary = json_array_get(summaries, i);
        if (g_strcmp0(json_string_value(json_object_get(summary, "target")), target->name) == 0)
            return summary;
    }
    return nullptr;
}

static json_t *answer_targets(const Call *call, const PostedSession *posted, GError **error)
{
    g_autoptr(json_t) summaries = store_load_model_targets(call->store, error);
    if (!summaries)
        return nullptr;
    g_autoptr(json_t) answers = json_object();
    for (const Target *target = TARGETS; target < TARGETS + TARGET_COUNT; target++) {
        g_autoptr(ServedModel) served = nullptr;
        if (!served_model_get(call->context->served, call->store, target, &served, error))
            return nullptr;
        const json_t *summary = summary_of(summaries, target);
        const char *reason = json_string_value(json_object_get(summary, "reason"));
        json_object_set_new(answers, target->name,
                            served
                                ? predict(target, served, summary, posted)
                                : no_prediction(reason ? reason : "no model has been trained yet"));
    }
    return g_steal_pointer(&answers);
}

/* The one with most paths that the session supports; of equals, the first. */
static const Cluster *followed_cluster(const GArray *clusters, const ClusterPaths *paths,
                                       const Session *session)
{
    g_autoptr(SupportCounter) counter = support_counter_new(paths->set);
    size_t count;
    const uint32_t *supported = support_counter_match_session(counter, session, &count);
    g_autofree size_t *votes = g_new0(size_t, clusters->len);
    for (size_t i = 0; i < count; i++) {
        int32_t cluster = g_array_index(paths->clusters, int32_t, supported[i]);
        if (cluster != IN_NO_CLUSTER)
            votes[cluster]++;
    }
    const Cluster *best = nullptr;
    for (size_t i = 0, most = 0; i < clusters->len; i++) {
        if (votes[i] > most) {
            most = votes[i];
            best = &g_array_index(clusters, Cluster, i);
        }
    }
    return best;
}

static json_t *list_pages(const Session *session)
{
    json_t *pages = json_array();
    for (const SessionHit *hit = session->hits; hit < session->hits + session->hit_count; hit++)
        if (hit->page_view)
            json_array_append_new(pages, json_string(session->requests[hit->request].page));
    return pages;
}

static bool answer_session(Call *call, const PostedSession *posted, GError **error)
{
    int64_t run;
    if (!runs_choose(call, &run, error))
        return false;
    g_autoptr(GArray) clusters = store_load_clusters(call->store, run, error);
    g_autoptr(ClusterPaths) paths =
        clusters ? runs_load_paths(call->store, run, clusters, error) : nullptr;
    g_autoptr(json_t) targets = paths ? answer_targets(call, posted, error) : nullptr;
    if (!targets)
        return false;
    const Cluster *cluster = followed_cluster(clusters, paths, &posted->session);
    g_autoptr(json_t) pages = list_pages(&posted->session);
    call_add(call, (Cell[]){
                       {.json = targets},
                       {.integer = cluster ? (int64_t)cluster->id : 0, .null = !cluster},
                       {.text = cluster ? cluster->label : nullptr},
                       {.json = pages},
                       {.integer = posted->session.declared},
                   });
    return true;
}

static bool classify_session(Call *call, GError **error)
{
    g_autofree char *host = nullptr;
    if (!store_load_busiest_page(call->store, &host, error))
        return false;
    if (host)
        host[page_path(host) - host] = '\0';
    g_autoptr(PostedSession) posted =
        posted_session_read(call->body, call->context->history, host, error);
    return posted && answer_session(call, posted, error);
}

const Route route_classify = {
    .method = "POST",
    .path = "/v1/classify",
    .summary = "Each target's class for one session's hits, and the cluster that it follows.",
    .shape = SHAPE_OBJECT,
    .columns = answer_columns,
    .handle = classify_session,
};
