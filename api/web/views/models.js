import { heading } from "../lib/widgets.js";

export function modelsView() {
  return [heading("Models")];
}
