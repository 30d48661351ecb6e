// Shows the view that the URL names, and keeps it fresh.
import { byId, html, nodes } from "./lib/dom.js";
import { emptyState, refreshPanels } from "./lib/panel.js";
import { currentPlace, linkTo } from "./lib/place.js";
import { showRange } from "./lib/range.js";
import { heading } from "./lib/widgets.js";
import { clustersView } from "./views/clusters.js";
import { driftView } from "./views/drift.js";
import { modelsView } from "./views/models.js";
import { overview } from "./views/overview.js";
import { pathsView } from "./views/paths.js";

const REFRESH_MILLISECONDS = 15000;

/** @typedef {(place: import("./lib/place.js").Place) => import("./lib/dom.js").Child} View */

/** @type {{path: string, title: string, build: View}[]} */
const VIEWS = [
  { path: "", title: "Overview", build: overview },
  { path: "clusters", title: "Clusters", build: clustersView },
  { path: "drift", title: "Drift", build: driftView },
  { path: "paths", title: "Paths", build: pathsView },
  { path: "models", title: "Models", build: modelsView },
];

function show() {
  const place = currentPlace();
  const view = VIEWS.find(({ path }) => path === place.view);
  byId("views").replaceChildren(
    ...VIEWS.map((each) =>
      html("a", { href: linkTo(each.path), "aria-current": each === view && "page" }, each.title),
    ),
  );
  showRange();
  byId("view").replaceChildren(
    ...nodes([
      view ? view.build(place) : [heading("No such view"), emptyState("Choose one above.")],
    ]),
  );
}

addEventListener("hashchange", ({ oldURL, newURL }) => {
  const focused = document.activeElement;
  show();
  if (oldURL.split("?")[0] !== newURL.split("?")[0]) scrollTo(0, 0);
  if (!focused?.isConnected) byId("view").focus({ preventScroll: true });
});
// Charts take their colors when they are drawn.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
setInterval(() => document.hidden || refreshPanels(), REFRESH_MILLISECONDS);
show();
