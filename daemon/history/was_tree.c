#include "daemon/history/was_tree.h"

#include <stdatomic.h>

#include "store/dictionary.h"
#include "store/id_map.h"

/* With fewer sessions, every node fits in a few tens of megabytes. */
constexpr int PREVIEW_SESSIONS = 300000;

/* Paths that share a counter add up, so a count is never too low. */
constexpr int MOST_COUNTERS = 1 << 23;

/* For as many sessions as fill one. Few of so many are filled by chance. */
constexpr int COUNTERS_PER_SHARE = 32;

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
    uint32_t depth; /* where it last stood on the trail */
    uint32_t root;  /* its one-page node, or NO_NODE */
    PathId root_id;
    uint32_t name;         /* in Part.pages, when it has a node */
    uint32_t visits;       /* the day's sessions that contain it */
    uint64_t last_visited; /* the last sequence that had it */
} DayPage;

/* The tree of the days that one worker was given. */
typedef struct {
    IdMap ids;
    GArray *nodes;
    Dictionary pages;
    uint64_t sequence; /* counts the sequences walked, from 1 */
} Part;

struct WasTree {
    const HistoryOptions *options;
    _Atomic uint16_t *estimates; /* nullptr when there is no preview */
    uint64_t estimate_mask;
    uint16_t enough; /* an estimate stops there */
    unsigned part_count;
    Part *parts;
};

typedef struct {
    const WasTree *tree;
    Part *part;
    const Sequences *day;
    bool preview;
    uint64_t sequence;
    DayPage *pages;
    TrailStep *trail;
} Walk;

WasTree *was_tree_new(const HistoryOptions *options, unsigned workers)
{
    WasTree *tree = g_new(WasTree, 1);
    *tree = (WasTree){.options = options, .part_count = workers, .parts = g_new0(Part, workers)};
    for (Part *part = tree->parts; part < tree->parts + workers; part++) {
        id_map_init(&part->ids);
        part->nodes = g_array_new(false, false, sizeof(Node));
        dictionary_init(&part->pages);
    }
    return tree;
}

void was_tree_free(WasTree *tree)
{
    for (Part *part = tree->parts; part < tree->parts + tree->part_count; part++) {
        id_map_destroy(&part->ids);
        g_array_unref(part->nodes);
        dictionary_destroy(&part->pages);
    }
    g_free(tree->parts);
    g_free((void *)tree->estimates);
    g_free(tree);
}

static void make_counters(WasTree *tree, int64_t sessions, int64_t enough)
{
    tree->enough = (uint16_t)MIN(enough, UINT16_MAX);
    int64_t wanted = MIN(sessions * COUNTERS_PER_SHARE / tree->enough, MOST_COUNTERS - 1);
    size_t counters = (size_t)1 << g_bit_storage((gulong)wanted);
    tree->estimates = g_malloc0_n(counters, sizeof *tree->estimates);
    tree->estimate_mask = counters - 1;
}

/* The counters of busy paths are soon full, and then the workers only read them. */
static void estimate(const WasTree *tree, PathId id, uint32_t sessions)
{
    _Atomic uint16_t *counter = &tree->estimates[id & tree->estimate_mask];
    uint16_t seen = *counter;
    while (seen < tree->enough &&
           !atomic_compare_exchange_weak(counter, &seen,
                                         (uint16_t)MIN((uint64_t)seen + sessions, tree->enough)))
        continue;
}

bool was_tree_expect_all(WasTree *tree, int64_t sessions)
{
    if (sessions <= PREVIEW_SESSIONS || tree->options->min_sessions == 1)
        return false;
    make_counters(tree, sessions, tree->options->min_sessions);
    return true;
}

bool was_tree_expect_news(WasTree *tree, const PathSet *qualified, int64_t sessions)
{
    if (sessions > PREVIEW_SESSIONS)
        return false;
    make_counters(tree, sessions + (int64_t)qualified->count, 1);
    for (size_t i = 0; i < qualified->count; i++)
        estimate(tree, qualified->paths[i].id, 1);
    return true;
}

static bool is_ruled_out(const WasTree *tree, PathId id)
{
    return tree->estimates && tree->estimates[id & tree->estimate_mask] < tree->enough;
}

static Node *node_at(const Part *part, uint32_t number)
{
    return &g_array_index(part->nodes, Node, number);
}

static uint32_t find_node(Part *part, PathId id, uint32_t parent, uint32_t page)
{
    uint32_t number = id_map_intern(&part->ids, id);
    if (number == part->nodes->len)
        g_array_append_vals(part->nodes, &(Node){.parent = parent, .page = page}, 1);
    return number;
}

static void count_visit(const Walk *walk, uint32_t page_number, uint32_t sessions)
{
    DayPage *page = &walk->pages[page_number];
    page->visits += page->last_visited == walk->sequence ? 0 : sessions;
    page->last_visited = walk->sequence;
}

/* The trail has just been extended to trail[depth]. A sequence may reach a node twice. */
static void count_start(const Walk *walk, uint32_t depth, uint32_t sessions)
{
    TrailStep *step = &walk->trail[depth];
    const DayPage *page = &walk->pages[step->page];
    if (depth == 0) {
        *step = (TrailStep){step->page, page->root, page->root_id};
    } else if (walk->preview) {
        step->id = path_id_extend(step[-1].id, walk->day->page_ids[step->page]);
        estimate(walk->tree, step->id, sessions);
    } else if (step[-1].node != NO_NODE && page->root != NO_NODE) {
        step->id = path_id_extend(step[-1].id, walk->day->page_ids[step->page]);
        if (!is_ruled_out(walk->tree, step->id))
            step->node = find_node(walk->part, step->id, step[-1].node, page->name);
    }
    Node *node = step->node == NO_NODE ? nullptr : node_at(walk->part, step->node);
    if (node && node->last_started != walk->sequence) {
        node->last_started = walk->sequence;
        node->starts += sessions;
    }
}

/* A page that is on the trail cuts the trail back to it; any other extends it. */
static void walk_sequence(const Walk *walk, uint32_t sequence)
{
    const Sequences *day = walk->day;
    uint32_t length = 0;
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

static DayPage meet_page(const Walk *walk, uint32_t number)
{
    DayPage page = {.root = NO_NODE,
                    .root_id = path_id_extend(PATH_ROOT, walk->day->page_ids[number])};
    if (walk->preview || is_ruled_out(walk->tree, page.root_id))
        return page;
    page.name = dictionary_intern(&walk->part->pages, span_of(walk->day->pages[number]));
    page.root = find_node(walk->part, page.root_id, NO_NODE, page.name);
    return page;
}

static void walk_day(WasTree *tree, Part *part, const Sequences *day, bool preview)
{
    g_autofree DayPage *pages = g_new(DayPage, day->page_count);
    g_autofree TrailStep *trail = g_new(TrailStep, day->page_count);
    Walk walk = {tree, part, day, preview, part->sequence, pages, trail};
    for (uint32_t i = 0; i < day->page_count; i++)
        pages[i] = meet_page(&walk, i);
    for (uint32_t i = 0; i < day->count; i++) {
        walk.sequence++;
        walk_sequence(&walk, i);
    }
    part->sequence = walk.sequence;
    for (const DayPage *page = pages; page < pages + day->page_count; page++) {
        if (preview)
            estimate(tree, page->root_id, page->visits);
        else if (page->root != NO_NODE)
            node_at(part, page->root)->visits += page->visits;
    }
}

void was_tree_preview(WasTree *tree, unsigned worker, const Sequences *day)
{
    walk_day(tree, &tree->parts[worker], day, true);
}

void was_tree_add(WasTree *tree, unsigned worker, const Sequences *day)
{
    walk_day(tree, &tree->parts[worker], day, false);
}

static int64_t reach(const Node *node)
{
    return MAX(node->starts, node->visits);
}

/* A path's counts in all parts together. */
static Node sum_parts(const WasTree *tree, PathId id)
{
    Node sum = {};
    for (const Part *part = tree->parts; part < tree->parts + tree->part_count; part++) {
        uint32_t number = id_map_find(&part->ids, id);
        if (number != ID_MAP_ABSENT) {
            sum.starts += node_at(part, number)->starts;
            sum.visits += node_at(part, number)->visits;
        }
    }
    return sum;
}

/* A path that qualifies has its share of the sessions in some part. So has its parent there, since
 * a node never has more starts than its parent. `places` numbers the `paths` by their ids. */
static void add_qualified(const WasTree *tree, const Part *part, GArray *paths, IdMap *places)
{
    int64_t wanted = tree->options->min_sessions;
    for (guint i = 0; i < part->nodes->len; i++) {
        const Node *node = node_at(part, i);
        if (reach(node) * tree->part_count < wanted)
            continue;
        Node sum = sum_parts(tree, part->ids.ids[i]);
        if (reach(&sum) < wanted || id_map_intern(places, part->ids.ids[i]) < paths->len)
            continue;
        Path path = {.id = part->ids.ids[i],
                     .parent = -1,
                     .depth = 1,
                     .page = part->pages.entries[node->page].data,
                     .starts = sum.starts};
        if (node->parent != NO_NODE) {
            path.parent = (int32_t)id_map_find(places, part->ids.ids[node->parent]);
            path.depth += g_array_index(paths, Path, path.parent).depth;
        }
        g_array_append_val(paths, path);
    }
}

PathSet *was_tree_qualified(const WasTree *tree)
{
    g_autoptr(GArray) paths = g_array_new(false, false, sizeof(Path));
    IdMap places;
    id_map_init(&places);
    for (unsigned i = 0; i < tree->part_count; i++)
        add_qualified(tree, &tree->parts[i], paths, &places);
    id_map_destroy(&places);

    PathSet *set = path_set_new(paths->len);
    for (guint i = 0; i < paths->len; i++) {
        set->paths[i] = g_array_index(paths, Path, i);
        set->paths[i].page = g_string_chunk_insert_const(set->text, set->paths[i].page);
    }
    return set;
}
