#include "daemon/history/was_tree.h"

#include "store/dictionary.h"
#include "store/id_map.h"

/* With fewer sessions, every node fits in a few tens of megabytes. */
constexpr int PREVIEW_SESSIONS = 300000;

/* Paths that share a counter add up, so a count is never too low. */
constexpr unsigned PREVIEW_COUNTERS = 1 << 23;

constexpr uint32_t NO_NODE = ID_MAP_ABSENT;

typedef struct {
    uint32_t parent; /* NO_NODE for a one-page path */
    uint32_t page;
    int64_t starts;
    int64_t visits;        /* one-page paths only: the sessions that contain the page */
    uint64_t last_started; /* the last sequence counted in `starts` */
} Node;

/* A page on the trail, and the path that ends in it. */
typedef struct {
    uint32_t page;
    uint32_t node;
    PathId id;
} TrailStep;

/* What the walk knows of one of the day's pages. */
typedef struct {
    uint32_t depth;        /* where it last stood on the trail */
    uint32_t root;         /* its one-page node, or NO_NODE */
    uint64_t last_visited; /* the last sequence that had it */
} DayPage;

struct WasTree {
    const HistoryOptions *options;
    uint16_t *estimates; /* nullptr when there is no preview */
    IdMap ids;
    GArray *nodes;
    Dictionary pages;
    uint64_t sequence; /* counts the sequences walked, from 1 */
};

typedef struct {
    WasTree *tree;
    const Sequences *day;
    bool preview;
    DayPage *pages;
    TrailStep *trail;
} Walk;

WasTree *was_tree_new(const HistoryOptions *options, int64_t sessions)
{
    WasTree *tree = g_new0(WasTree, 1);
    tree->options = options;
    if (sessions > PREVIEW_SESSIONS && options->min_sessions > 1)
        tree->estimates = g_new0(uint16_t, PREVIEW_COUNTERS);
    id_map_init(&tree->ids);
    tree->nodes = g_array_new(false, false, sizeof(Node));
    dictionary_init(&tree->pages);
    return tree;
}

void was_tree_free(WasTree *tree)
{
    g_free(tree->estimates);
    id_map_destroy(&tree->ids);
    g_array_unref(tree->nodes);
    dictionary_destroy(&tree->pages);
    g_free(tree);
}

bool was_tree_needs_preview(const WasTree *tree)
{
    return tree->estimates != nullptr;
}

static void estimate(WasTree *tree, PathId id, uint32_t sessions)
{
    uint16_t *counter = &tree->estimates[id % PREVIEW_COUNTERS];
    *counter = (uint16_t)MIN((uint64_t)*counter + sessions, UINT16_MAX);
}

/* NO_NODE when the preview has ruled the path out. */
static uint32_t find_node(WasTree *tree, PathId id, uint32_t parent, const char *page)
{
    if (tree->estimates &&
        tree->estimates[id % PREVIEW_COUNTERS] < MIN(tree->options->min_sessions, UINT16_MAX))
        return NO_NODE;
    uint32_t number = id_map_intern(&tree->ids, id);
    if (number == tree->nodes->len) {
        Node node = {.parent = parent, .page = dictionary_intern(&tree->pages, span_of(page))};
        g_array_append_val(tree->nodes, node);
    }
    return number;
}

static void count_visit(const Walk *walk, uint32_t page_number, uint32_t sessions)
{
    DayPage *page = &walk->pages[page_number];
    if (page->last_visited == walk->tree->sequence)
        return;
    page->last_visited = walk->tree->sequence;
    if (walk->preview)
        estimate(walk->tree, path_id_extend(PATH_ROOT, walk->day->page_ids[page_number]), sessions);
    else if (page->root != NO_NODE)
        g_array_index(walk->tree->nodes, Node, page->root).visits += sessions;
}

/* The trail has just been extended to trail[depth]. A sequence may reach a node twice. */
static void count_start(const Walk *walk, uint32_t depth, uint32_t sessions)
{
    WasTree *tree = walk->tree;
    TrailStep *step = &walk->trail[depth];
    step->id = path_id_extend(depth ? step[-1].id : PATH_ROOT, walk->day->page_ids[step->page]);
    if (walk->preview) {
        estimate(tree, step->id, depth ? sessions : 0);
        return;
    }
    if (depth == 0)
        step->node = walk->pages[step->page].root;
    else if (step[-1].node != NO_NODE)
        step->node = find_node(tree, step->id, step[-1].node, walk->day->pages[step->page]);
    Node *node = step->node == NO_NODE ? nullptr : &g_array_index(tree->nodes, Node, step->node);
    if (node && node->last_started != tree->sequence) {
        node->last_started = tree->sequence;
        node->starts += sessions;
    }
}

/* A page that is on the trail cuts the trail back to it; any other extends it. */
static void walk_sequence(const Walk *walk, uint32_t sequence)
{
    const Sequences *day = walk->day;
    uint32_t length = 0;
    walk->tree->sequence++;
    for (uint32_t at = day->offsets[sequence]; at < day->offsets[sequence + 1]; at++) {
        uint32_t page = day->steps[at];
        uint32_t depth = walk->pages[page].depth;
        if (depth < length && walk->trail[depth].page == page) {
            length = depth + 1;
            continue;
        }
        count_visit(walk, page, day->sessions[sequence]);
        walk->pages[page].depth = length;
        walk->trail[length] = (TrailStep){.page = page, .node = NO_NODE};
        if (length < walk->tree->options->max_depth)
            count_start(walk, length, day->sessions[sequence]);
        length++;
    }
}

static void walk_day(WasTree *tree, const Sequences *day, bool preview)
{
    g_autofree DayPage *pages = g_new0(DayPage, day->page_count);
    g_autofree TrailStep *trail = g_new(TrailStep, day->page_count);
    for (uint32_t i = 0; i < day->page_count && !preview; i++)
        pages[i].root =
            find_node(tree, path_id_extend(PATH_ROOT, day->page_ids[i]), NO_NODE, day->pages[i]);
    Walk walk = {tree, day, preview, pages, trail};
    for (uint32_t i = 0; i < day->count; i++)
        walk_sequence(&walk, i);
}

void was_tree_preview(WasTree *tree, const Sequences *day)
{
    walk_day(tree, day, true);
}

void was_tree_add(WasTree *tree, const Sequences *day)
{
    walk_day(tree, day, false);
}

/* A node never has more starts than its parent, so the parent of one that qualifies does too. */
PathSet *was_tree_qualified(const WasTree *tree)
{
    const Node *nodes = (const Node *)tree->nodes->data;
    g_autofree int32_t *places = g_new(int32_t, tree->nodes->len);
    int32_t count = 0;
    for (guint i = 0; i < tree->nodes->len; i++)
        places[i] =
            MAX(nodes[i].starts, nodes[i].visits) >= tree->options->min_sessions ? count++ : -1;

    PathSet *set = path_set_new((size_t)count);
    for (guint i = 0; i < tree->nodes->len; i++) {
        if (places[i] < 0)
            continue;
        int32_t parent = nodes[i].parent == NO_NODE ? -1 : places[nodes[i].parent];
        set->paths[places[i]] = (Path){
            .id = tree->ids.ids[i],
            .parent = parent,
            .depth = parent < 0 ? 1 : set->paths[parent].depth + 1,
            .page = g_string_chunk_insert_const(set->text, tree->pages.entries[nodes[i].page].data),
            .starts = nodes[i].starts};
    }
    return set;
}
