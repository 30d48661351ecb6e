#include "daemon/classify/model.h"

#include "daemon/classify/recipe.h"

struct Model {
    const Recipe *recipe;
    VoteRule rule;
    Panel *panel;
    Stack *stack;
};

Model *model_fit(const char *name, const Dataset *data, const ClassifyOptions *options,
                 uint64_t seed, const atomic_bool *stop)
{
    const Recipe *recipe = recipe_find(name);
    if (!recipe)
        return nullptr;
    g_autoptr(Training) training = training_new(data, nullptr, 0, stop);
    g_autoptr(Model) model = g_new(Model, 1);
    *model = (Model){
        .recipe = recipe,
        .rule = options->vote,
        .panel = panel_train(training, recipe->members, options),
        .stack = recipe->stacked ? stack_train(data, nullptr, 0, options, seed, stop) : nullptr,
    };
    return is_stopped(stop) ? nullptr : g_steal_pointer(&model);
}

void model_predict(const Model *model, const double *values, double *probabilities)
{
    size_t class_count = model->panel->class_count;
    g_autofree double *opinions = g_new(double, PANEL_SIZE *class_count);
    panel_predict(model->panel, values, opinions);
    recipe_combine(model->recipe, model->rule, model->stack, opinions, class_count, probabilities);
}

void model_free(Model *model)
{
    g_clear_pointer(&model->panel, panel_free);
    g_free(model->stack);
    g_free(model);
}
