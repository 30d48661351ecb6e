import { heading } from "../lib/widgets.js";

export function clustersView() {
  return [heading("Clusters")];
}
