#include "api/comparison.h"

#include "store/history.h"

constexpr int DEFAULT_DAYS = 7;

Comparison comparison_choose(const Arguments *arguments, Day newest)
{
    bool has_from = arguments->first_day != DAY_MIN, has_to = arguments->last_day != DAY_MAX;
    Day last = has_to ? arguments->last_day : MAX(newest, arguments->first_day);
    Day first = has_from ? arguments->first_day : last - DEFAULT_DAYS + 1;
    return (Comparison){first - (last - first + 1), first, last};
}

bool comparison_of_call(const Call *call, Comparison *comparison, GError **error)
{
    HistoryState state;
    if (!store_history_state(call->store, &state, error))
        return false;
    *comparison =
        comparison_choose(&call->arguments, state.has_window ? state.last_day : call->today);
    return true;
}
