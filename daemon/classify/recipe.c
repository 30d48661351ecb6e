#include "daemon/classify/recipe.h"

#include <string.h>

#include "daemon/classify/vote.h"

const Recipe RECIPES[] = {
    {"tree", .members = {[PANEL_TREE] = true}},
    {"knn", .members = {[PANEL_KNN] = true}},
    {"nb", .members = {[PANEL_NAIVE_BAYES] = true}},
    {"bn", .members = {[PANEL_BAYES_NET] = true}},
    {"boost", .members = {[PANEL_BOOST] = true}},
    {"vote:knn+nb", .members = {[PANEL_KNN] = true, [PANEL_NAIVE_BAYES] = true}},
    {"vote:knn+bn", .members = {[PANEL_KNN] = true, [PANEL_BAYES_NET] = true}},
    {"vote:nb+bn", .members = {[PANEL_NAIVE_BAYES] = true, [PANEL_BAYES_NET] = true}},
    {"vote:knn+nb+bn",
     .members = {[PANEL_KNN] = true, [PANEL_NAIVE_BAYES] = true, [PANEL_BAYES_NET] = true}},
    {"stack", .stacked = true,
     .members = {[PANEL_TREE] = true,
                 [PANEL_KNN] = true,
                 [PANEL_NAIVE_BAYES] = true,
                 [PANEL_BAYES_NET] = true,
                 [PANEL_BOOST] = true}},
    {"majority", .members = {[PANEL_MAJORITY] = true}},
};

const size_t RECIPE_COUNT = G_N_ELEMENTS(RECIPES);

const Recipe *recipe_find(const char *name)
{
    for (const Recipe *recipe = RECIPES; recipe < RECIPES + RECIPE_COUNT; recipe++)
        if (strcmp(recipe->name, name) == 0)
            return recipe;
    return nullptr;
}

void recipe_combine(const Recipe *recipe, VoteRule rule, const Stack *stack, const double *opinions,
                    size_t class_count, double *probabilities)
{
    if (recipe->stacked) {
        stack_predict(stack, opinions, probabilities);
        return;
    }
    size_t members = 0;
    for (size_t learner = 0; learner < PANEL_SIZE; learner++)
        members += recipe->members[learner];
    memset(probabilities, 0, class_count * sizeof *probabilities);
    for (size_t learner = 0; learner < PANEL_SIZE; learner++)
        if (recipe->members[learner])
            vote_cast(members > 1 ? rule : VOTE_MEAN, opinions + learner * class_count, class_count,
                      probabilities);
    probabilities_normalise(probabilities, class_count);
}
