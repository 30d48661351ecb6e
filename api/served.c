#include "api/served.h"

#include <pthread.h>

#include "store/models.h"

typedef struct {
    pthread_mutex_t lock; /* held during a fit, so that requests share one */
    char *digest;
    ServedModel *model;
} Slot;

struct ServedModels {
    Slot slots[TARGET_COUNT];
};

ServedModels *served_models_new()
{
    ServedModels *models = g_new0(ServedModels, 1);
    for (size_t i = 0; i < TARGET_COUNT; i++)
        pthread_mutex_init(&models->slots[i].lock, nullptr);
    return models;
}

static void slot_empty(Slot *slot)
{
    g_clear_pointer(&slot->digest, g_free);
    g_clear_pointer(&slot->model, served_model_unref);
}

void served_models_free(ServedModels *models)
{
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        slot_empty(&models->slots[i]);
        pthread_mutex_destroy(&models->slots[i].lock);
    }
    g_free(models);
}

/* Takes over the blueprint when it succeeds. */
static ServedModel *fit(Blueprint **source)
{
    Blueprint *blueprint = *source;
    Model *model =
        model_fit(blueprint->model, blueprint->data, &blueprint->options, BLUEPRINT_SEED, nullptr);
    if (!model)
        return nullptr;
    ServedModel *served = g_atomic_rc_box_new(ServedModel);
    g_clear_pointer(&blueprint->data, dataset_free);
    *served = (ServedModel){g_steal_pointer(source), model};
    return served;
}

static bool slot_fill(Slot *slot, Store *store, const Target *target, GError **error)
{
    g_autofree char *features = blueprint_features(target);
    g_autofree char *digest = nullptr;
    if (!store_load_blueprint_digest(store, target->name, features, &digest, error))
        return false;
    if (g_strcmp0(digest, slot->digest) == 0)
        return true;

    slot_empty(slot);
    g_autoptr(Blueprint) blueprint = nullptr;
    if (!blueprint_load(store, target, &blueprint, error))
        return false;
    slot->model = blueprint ? fit(&blueprint) : nullptr;
    slot->digest = g_steal_pointer(&digest);
    return true;
}

bool served_model_get(ServedModels *models, Store *store, const Target *target, ServedModel **model,
                      GError **error)
{
    Slot *slot = &models->slots[target - TARGETS];
    pthread_mutex_lock(&slot->lock);
    bool filled = slot_fill(slot, store, target, error);
    *model = filled && slot->model ? g_atomic_rc_box_acquire(slot->model) : nullptr;
    pthread_mutex_unlock(&slot->lock);
    return filled;
}

static void served_model_clear(void *item)
{
    ServedModel *model = item;
    blueprint_free(model->blueprint);
    model_free(model->model);
}

void served_model_unref(ServedModel *model)
{
    g_atomic_rc_box_release_full(model, served_model_clear);
}
