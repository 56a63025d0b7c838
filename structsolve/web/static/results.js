// The result, the table over usual sizes, and the comparison.

import { html } from "./dom.js";

const figures = (value) => (value >= 99.95 ? value.toFixed(0) : String(Number(value.toPrecision(3))));
const range = ([low, high]) => `${figures(low)} to ${figures(high)}`;
const withRange = (value, interval) => `${figures(value)} (${range(interval)})`;
const remark = (text) => html("p", { class: "remark" }, text);

function tile(id, label, value, detail) {
  return html("div", {}, html("dt", {}, label), html("dd", {}, html("b", { id }, value), html("small", {}, detail)));
}

function table(header, rows) {
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, html("thead", {}, row("th", header)), html("tbody", {}, ...rows.map((r) => row("td", r))));
}

function headline(result, remarks) {
  const load = `90%: ${range(result.failure_load_interval_N)} N\n${withRange(result.failure_load_kgf, result.failure_load_interval_kgf)} kgf`;
  const tiles = [
    tile("load", "Failure load as built", `${figures(result.failure_load_N)} N`, load),
    tile("mass", "Mass", `${figures(result.mass_g)} g`, `90%: ${range(result.mass_interval_g)} g`),
    tile("ratio", "Load / mass", figures(result.load_per_mass), `by ${result.method}`),
  ];
  if (result.ideal_failure_load_N) {
    tiles.push(tile("ideal", "Ideal load", `${figures(result.ideal_failure_load_N)} N`, "of a perfect build"));
  }
  if (result.weakest_member) tiles.push(tile("weakest", "Weak member", result.weakest_member, result.failure_mode));
  const { network, mechanics, method } = result;
  const other = method === "mechanics" ? network : mechanics;
  if (other?.failure_load_N) {
    const detail = `90%: ${range(other.failure_load_interval_N)} N\n${figures(other.mass_g)} g`;
    const name = other.name ? `${other.name.toUpperCase()} network` : "Mechanics alone";
    tiles.push(tile("other", name, `${figures(other.failure_load_N)} N`, detail));
  }
  return [html("dl", { class: "tiles" }, ...tiles), ...remarks.map(remark)];
}

function usualSizes(sizes, unknown) {
  const rows = sizes.map((size) => [
    figures(size.span_mm),
    size.strands ?? "as given",
    figures(size.mass_g),
    size.ideal_failure_load_N ? withRange(size.failure_load_N, size.failure_load_interval_N) : "collapses",
  ]);
  const advice = remark(`Enter the ${unknown.join(" and the ")} for one answer. These are usual sizes.`);
  return [advice, table(["Span [mm]", "Strands", "Mass [g]", "Load [N] (90%)"], rows)];
}

/** The elements that show one answer of the server. */
export function answerElements(answer) {
  if (answer?.result) return headline(answer.result, answer.remarks);
  return answer?.sizes ? usualSizes(answer.sizes, answer.unknown) : [];
}

/** The kept designs, strongest first. `actions` maps a button's text to what it does with a design. */
export function comparisonTable(designs, actions) {
  const ranked = [...designs].sort((a, b) => b.result.failure_load_N - a.result.failure_load_N);
  const rows = ranked.map((design) => {
    const { name, result } = design;
    const buttons = Object.entries(actions).map(([text, act]) => {
      const button = html("button", {}, text);
      button.disabled = text === "Show" && !design.snapshot;
      button.addEventListener("click", () => act(design));
      return button;
    });
    return [
      name,
      withRange(result.failure_load_N, result.failure_load_interval_N),
      figures(result.mass_g),
      figures(result.load_per_mass),
      result.ideal_failure_load_N ? figures(result.ideal_failure_load_N) : "",
      result.weakest_member ? `${result.weakest_member}, ${result.failure_mode}` : "",
      ...buttons,
    ];
  });
  return table(["Design", "Load [N] (90%)", "Mass [g]", "Load / mass", "Ideal [N]", "Weak member", "", ""], rows);
}
