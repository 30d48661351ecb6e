import { heading } from "../lib/widgets.js";

export function pathsView() {
  return [heading("Paths")];
}
