/* Finds the rules that a log calls for. Each function adds them to a tally of width 1, with the
 * page views that they concern. A rule holds nothing that the config file would misread. */
#pragma once

#include "daemon/check/excerpt.h"
#include "daemon/history/options.h"
#include "store/tally.h"

typedef void RuleFinder(const Excerpt *excerpt, const ParseOptions *parse,
                        const HistoryOptions *history, Tally *rules);

/* For pages.ignore: pages that most of their visitors ask for at a steady beat. */
RuleFinder rules_for_polling;

/* For pages.rewrite: many pages, each seldom seen, that differ only by an id. */
RuleFinder rules_for_ids;

/* For log.keep_query: parameters that choose what a busy page shows. */
RuleFinder rules_for_queries;
