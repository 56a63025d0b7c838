// The typed values: reading them into a bridge document, and showing a document's.

import { byId } from "./dom.js";

export const GROUPS = ["top", "bottom", "web", "bracing"];

export const typed = (id) => byId(id).value.trim() || "unknown";

/** The filled inputs under an element, by name. A bare number takes its label's unit. */
export function quantities(id) {
  const filled = [...byId(id).querySelectorAll("input")].filter((input) => input.value.trim());
  const withUnit = (text, unit) => (unit && /[\d.]$/.test(text) ? `${text} ${unit}` : text);
  return Object.fromEntries(filled.map((input) => [input.name, withUnit(input.value.trim(), input.dataset.unit)]));
}

/** Give a count to every group that a member may fall into as the drawing changes. */
export function completeStrands(bridge) {
  const given = typeof bridge.strands === "object" ? bridge.strands : {};
  const named = Object.values(bridge.members).flatMap(({ group }) => group ?? []);
  const otherwise = given.web ?? given.top ?? (given === bridge.strands ? "unknown" : bridge.strands);
  bridge.strands = Object.fromEntries([...GROUPS, ...named].map((group) => [group, given[group] ?? otherwise]));
}

/** Put one changed input into the document. */
export function readInput(bridge, { id, name }) {
  if (id === "span" || id === "width") bridge[id] = typed(id);
  else if (GROUPS.includes(id)) bridge.strands[id] = typed(id);
  else if (id === "workmanship") bridge.glue = { ...bridge.glue, workmanship: typed(id) };
  else if (id === "strands") {
    for (const group of Object.keys(bridge.strands)) bridge.strands[group] = typed(id);
    for (const member of Object.values(bridge.members)) delete member.strands;
  } else if (name) {
    delete bridge.material?.[name];
    bridge.material = { ...bridge.material, ...quantities("material") };
  }
}

/** Show the document's values in every input but the one being typed in. */
export function fillInputs(bridge, except) {
  const counts = new Set(Object.values(bridge.strands));
  const uniform = counts.size === 1 && Object.values(bridge.members).every((member) => !member.strands);
  const values = { span: bridge.span, width: bridge.width, strands: uniform ? [...counts][0] : "" };
  for (const group of GROUPS) values[group] = bridge.strands[group];
  for (const [id, value] of Object.entries(values)) {
    if (byId(id) !== except) byId(id).value = value === "unknown" ? "" : value;
  }
  byId("workmanship").value = bridge.glue?.workmanship ?? "unknown";
  for (const input of byId("material").querySelectorAll("input")) {
    if (input !== except) input.value = (bridge.material?.[input.name] ?? "").replace(` ${input.dataset.unit}`, "");
  }
}
