/* The list of models, and how each is made from the base learners. */
#pragma once

#include "daemon/classify/stack.h"

/* One member speaks for itself. Several vote, unless they are stacked. */
typedef struct {
    const char *name;
    bool members[PANEL_SIZE];
    bool stacked;
} Recipe;

/* In the order of the reports. The last is the floor. */
extern const Recipe RECIPES[];
extern const size_t RECIPE_COUNT;

/* nullptr when there is no such model. */
const Recipe *recipe_find(const char *name);

/* What a model makes of its members' opinions. Only a stacked one needs `stack`. */
void recipe_combine(const Recipe *recipe, VoteRule rule, const Stack *stack, const double *opinions,
                    size_t class_count, double *probabilities);
