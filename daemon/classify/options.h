/* The settings of the ensemble. */
#pragma once

#include <stdint.h>

typedef enum {
    VOTE_MEAN,     /* of the members' probabilities */
    VOTE_MAJORITY, /* of the members' classes */
} VoteRule;

typedef struct {
    int64_t neighbors;    /* the k of k-NN */
    int64_t parents;      /* per node of the Bayes net, the class included */
    int64_t vote;         /* a VoteRule */
    int64_t max_sessions; /* that a model is trained on */
    char **goal;          /* globs of the pages that count as the goal; nullptr or empty for none */
    bool (*page_matches)(const char *glob, const char *page); /* how the history reads a glob */
} ClassifyOptions;
