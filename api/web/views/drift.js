import { heading } from "../lib/widgets.js";

export function driftView() {
  return [heading("Drift")];
}
