#include "daemon/check/judge.h"

#include "daemon/history/pages.h"
#include "daemon/history/robots.h"

struct Judge {
    const HistoryOptions *options;
    Dictionary agents;
    GArray *robots;      /* a Robot for each agent, with no kind where it declares none */
    Dictionary visitors; /* clients, tagged with their agent */
    GString *page;
};

Judge *judge_new(const HistoryOptions *options)
{
    Judge *judge = g_new0(Judge, 1);
    judge->options = options;
    dictionary_init(&judge->agents);
    dictionary_init(&judge->visitors);
    judge->robots = g_array_new(false, false, sizeof(Robot));
    judge->page = g_string_new(nullptr);
    return judge;
}

void judge_free(Judge *judge)
{
    dictionary_destroy(&judge->agents);
    dictionary_destroy(&judge->visitors);
    g_array_unref(judge->robots);
    g_string_free(judge->page, true);
    g_free(judge);
}

static uint32_t intern_agent(Judge *judge, Span text)
{
    uint32_t agent = dictionary_intern_tagged(&judge->agents, text, 0);
    if (agent == judge->robots->len) {
        Robot robot;
        if (!robots_identify(judge->agents.entries[agent].data, &robot))
            robot = (Robot){};
        g_array_append_val(judge->robots, robot);
    }
    return agent;
}

Verdict judge_hit(Judge *judge, const Hit *hit)
{
    g_autofree char *method =
        g_strndup(hit->method.length ? hit->method.data : "", hit->method.length);
    Request request = {
        .kind = page_of_request(judge->options, method, hit->host, hit->path, judge->page)};
    uint32_t agent = intern_agent(judge, hit->agent);
    const Robot *robot = &g_array_index(judge->robots, Robot, agent);
    Address address;
    Verdict verdict = {
        .page = judge->page->str,
        .kind = request.kind,
        .network = address_parse(hit->client, &address) ? address_network(&address) : 0,
        .robot = robot->kind ? robot : nullptr,
        .is_visit = !robot->kind && request_is_page_view(&request, hit->status),
    };
    if (verdict.is_visit)
        verdict.visitor = dictionary_intern_tagged(&judge->visitors, hit->client, agent);
    return verdict;
}
