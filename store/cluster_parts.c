#include "store/cluster_parts.h"

/* Members are a count, then columns of pages, starts, sessions and the bits of omega. */

static void member_clear(void *member)
{
    g_free(((ClusterMember *)member)->pages);
}

static void pack_members(Packer *packer, const GArray *members)
{
    size_t count = members->len;
    g_autofree Span *pages = g_new(Span, count);
    g_autofree uint64_t *starts = g_new(uint64_t, count);
    g_autofree uint64_t *sessions = g_new(uint64_t, count);
    g_autofree uint64_t *degrees = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        const ClusterMember *member = &g_array_index(members, ClusterMember, i);
        pages[i] = span_of(member->pages);
        starts[i] = (uint64_t)member->starts;
        sessions[i] = (uint64_t)member->sessions;
        memcpy(&degrees[i], &member->degree_of_dynamic, sizeof *degrees);
    }
    packer_add_number(packer, count);
    packer_add_texts(packer, pages, count);
    packer_add_column64(packer, starts, count);
    packer_add_column64(packer, sessions, count);
    packer_add_column64(packer, degrees, count);
}

/* Ids would not compress, and the pages give them. */
static void identify(ClusterMember *member)
{
    member->id = PATH_ROOT;
    for (const char *page = member->pages, *end = page; *end; page = end + 1) {
        end = strchrnul(page, ' ');
        member->parent = member->id;
        member->id =
            path_id_extend(member->parent, page_hash_span((Span){page, (size_t)(end - page)}));
        member->depth++;
    }
}

static void unpack_members(Unpacker *unpacker, uint32_t size, GArray *members)
{
    size_t count = unpacker_count(unpacker);
    g_autofree Span *pages = unpacker_texts(unpacker, count);
    g_autofree uint64_t *starts = unpacker_column64(unpacker, count);
    g_autofree uint64_t *sessions = unpacker_column64(unpacker, count);
    g_autofree uint64_t *degrees = unpacker_column64(unpacker, count);
    unpacker->damaged |= count != size;
    for (size_t i = 0; i < count && !unpacker->damaged; i++) {
        ClusterMember member = {.pages = g_strdup(pages[i].data),
                                .starts = (int64_t)starts[i],
                                .sessions = (int64_t)sessions[i]};
        memcpy(&member.degree_of_dynamic, &degrees[i], sizeof *degrees);
        identify(&member);
        g_array_append_val(members, member);
    }
}

const ClusterPart CLUSTER_MEMBERS = {
    .query = "SELECT members, size FROM clusters WHERE run = ? AND id = ?",
    .item_size = sizeof(ClusterMember),
    .clear_item = member_clear,
    .pack = pack_members,
    .unpack = unpack_members,
};

/* A curve is a count, then columns of steps from day to day, sessions and group sizes. */

static void pack_curve(Packer *packer, const GArray *curve)
{
    size_t count = curve->len;
    g_autofree uint32_t *steps = g_new(uint32_t, count);
    g_autofree uint32_t *sessions = g_new(uint32_t, count);
    g_autofree uint32_t *group_sizes = g_new(uint32_t, count);
    Day previous = DAY_MIN;
    for (size_t i = 0; i < count; i++) {
        const DaySupport *support = &g_array_index(curve, DaySupport, i);
        steps[i] = (uint32_t)(support->day - previous);
        sessions[i] = support->sessions;
        group_sizes[i] = support->group_size;
        previous = support->day;
    }
    packer_add_number(packer, count);
    packer_add_column32(packer, steps, count);
    packer_add_column32(packer, sessions, count);
    packer_add_column32(packer, group_sizes, count);
}

static void unpack_curve(Unpacker *unpacker, [[maybe_unused]] uint32_t size, GArray *curve)
{
    size_t count = unpacker_count(unpacker);
    g_autofree uint32_t *steps = unpacker_column32(unpacker, count);
    g_autofree uint32_t *sessions = unpacker_column32(unpacker, count);
    g_autofree uint32_t *group_sizes = unpacker_column32(unpacker, count);
    int64_t day = DAY_MIN;
    for (size_t i = 0; i < count && !unpacker->damaged; i++) {
        day += steps[i];
        unpacker->damaged = day > DAY_MAX;
        DaySupport support = {(Day)day, sessions[i], group_sizes[i]};
        g_array_append_val(curve, support);
    }
}

const ClusterPart CLUSTER_CURVE = {
    .query = "SELECT curve, size FROM clusters WHERE run = ? AND id = ?",
    .item_size = sizeof(DaySupport),
    .pack = pack_curve,
    .unpack = unpack_curve,
};

/* Subtrees are a count, then for each its number of nodes and a counted column of members. */

static void subtree_clear(void *subtree)
{
    g_array_unref(((ClusterSubtree *)subtree)->members);
}

static void pack_subtrees(Packer *packer, const GArray *subtrees)
{
    packer_add_number(packer, subtrees->len);
    for (size_t i = 0; i < subtrees->len; i++) {
        const ClusterSubtree *subtree = &g_array_index(subtrees, ClusterSubtree, i);
        packer_add_number(packer, subtree->nodes);
        packer_add_number(packer, subtree->members->len);
        packer_add_column32(packer, &g_array_index(subtree->members, uint32_t, 0),
                            subtree->members->len);
    }
}

static void unpack_subtrees(Unpacker *unpacker, uint32_t size, GArray *subtrees)
{
    for (uint32_t left = unpacker_count(unpacker); left > 0; left--) {
        uint32_t nodes = (uint32_t)unpacker_number(unpacker);
        uint32_t count = unpacker_count(unpacker);
        g_autofree uint32_t *members = unpacker_indexes(unpacker, count, size);
        unpacker->damaged |= count == 0 || count > nodes;
        if (unpacker->damaged)
            return;
        ClusterSubtree subtree = {members[0], nodes, g_array_new(false, false, sizeof *members)};
        g_array_append_vals(subtree.members, members, count);
        g_array_append_val(subtrees, subtree);
    }
}

const ClusterPart CLUSTER_SUBTREES = {
    .query = "SELECT subtrees, size FROM clusters WHERE run = ? AND id = ?",
    .item_size = sizeof(ClusterSubtree),
    .clear_item = subtree_clear,
    .pack = pack_subtrees,
    .unpack = unpack_subtrees,
};
