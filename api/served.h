/* The served model of each target, fitted from its stored blueprint on first use and kept until the
 * job stores another. Threads may share all of it. */
#pragma once

#include "api/api.h"
#include "api/blueprint.h"

typedef struct {
    Blueprint *blueprint; /* its name and its options, the goal among them; without the data */
    Model *model;         /* takes the values of target_features, in their order */
} ServedModel;

ServedModels *served_models_new();
void served_models_free(ServedModels *models);

/* Sets *model to a reference, or to nullptr when the target has no model that this build can use.
 */
bool served_model_get(ServedModels *models, Store *store, const Target *target, ServedModel **model,
                      GError **error);
void served_model_unref(ServedModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServedModel, served_model_unref)
