// A cluster's subtrees, drawn as trees.
import { apiUrl, getRows } from "../lib/api.js";
import { html } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { emptyState, panel } from "../lib/panel.js";
import { linkTo } from "../lib/place.js";
import { paged } from "../lib/paging.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {{page: string, member?: Row, children: Branch[]}} Branch */

const TREES_SHOWN = 6;
const MEMBERS_PER_TREE = 15;
const MEMBERS_FETCHED = 2000;

/**
 * A path between two members becomes a branch without a member.
 * @param {Row} subtree
 * @param {Row[]} members Busiest first.
 * @returns {Branch}
 */
function grow({ root, path, pages, sessions }, members) {
  const top = { page: path, member: { id: root, sessions }, children: [] };
  for (const member of members) {
    /** @type {Branch} */
    let branch = top;
    for (const page of member.pages.slice(pages.length)) {
      const known = branch.children.find((child) => child.page === page);
      const child = known ?? { page, children: [] };
      if (!known) branch.children.push(child);
      branch = child;
    }
    branch.member = member;
  }
  return top;
}

/**
 * @param {Branch} branch
 * @returns {HTMLElement}
 */
function drawBranch({ page, member, children }) {
  const node = member
    ? [
        html("a", { class: "name", href: linkTo(`paths/${member.id}`) }, page),
        html("span", { class: "number muted" }, count(member.sessions)),
      ]
    : html("span", { class: "name muted" }, `${page} (not in the cluster)`);
  return html(
    "li",
    {},
    html("div", {}, node),
    children.length > 0 && html("ul", {}, children.map(drawBranch)),
  );
}

/**
 * @param {Row} subtree
 * @param {Row[]} members The cluster's, busiest first.
 */
function toTree(subtree, members) {
  const own = new Set(subtree.members);
  const below = members
    .filter(({ id }) => own.has(id) && id !== subtree.root)
    .slice(0, MEMBERS_PER_TREE - 1);
  return { top: grow(subtree, below), leftOut: subtree.size - 1 - below.length };
}

/** @param {ReturnType<typeof toTree>} tree */
function drawTree({ top, leftOut }) {
  return html(
    "div",
    { class: "subtree" },
    html("ul", {}, drawBranch(top)),
    leftOut > 0 && html("p", { class: "muted" }, `and ${counted(leftOut, "quieter path")}`),
  );
}

/**
 * @param {Row} cluster
 * @param {string | null} run
 */
export function subtreesPanel({ id, subtrees: total }, run) {
  const route = `clusters/${id}/subtrees`;
  return paged("subtrees", TREES_SHOWN, ({ start, controls }) =>
    panel({
      name: "subtrees",
      title: "Subtrees",
      wide: true,
      url: apiUrl(route, { run }),
      note: "Branches of the path tree that move as one, with their sessions",
      async load() {
        const [subtrees, members] = await Promise.all([
          getRows(apiUrl(route, { run, limit: TREES_SHOWN, cursor: start || null })),
          getRows(apiUrl(`clusters/${id}/members`, { run, limit: MEMBERS_FETCHED })),
        ]);
        return subtrees.map((subtree) => toTree(subtree, members));
      },
      render: (trees) =>
        total === 0
          ? emptyState("Its paths are scattered: no branch belongs mostly to this cluster.")
          : [html("div", { class: "subtrees" }, trees.map(drawTree)), controls(total)],
    }),
  );
}
