/* What the roll-up would make of a single hit. */
#pragma once

#include "daemon/history/options.h"
#include "store/dictionary.h"
#include "store/hit.h"
#include "store/session.h"

typedef struct {
    const char *page; /* lasts until the next call */
    RequestKind kind;
    Network network;
    const Robot *robot; /* what the agent declares, or nullptr; lasts until the next call */
    bool is_visit;      /* a page view, and not by such a robot */
    uint32_t visitor;   /* they count from 0, in the order of their first such page view */
} Verdict;

typedef struct Judge Judge;

/* `options` must outlive the judge. */
Judge *judge_new(const HistoryOptions *options);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

Verdict judge_hit(Judge *judge, const Hit *hit);
