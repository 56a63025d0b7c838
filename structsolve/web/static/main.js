// Ties the drawing, the inputs and the results to the server.

import { byId, html, say } from "./dom.js";
import { Editor, HINTS } from "./editor.js";
import { GROUPS, completeStrands, fillInputs, quantities, readInput, typed } from "./form.js";
import { answerElements, comparisonTable } from "./results.js";
import { viewOf } from "./truss.js";

const FIRST_BRIDGE = { units: { length: "mm", force: "N" }, span: "500", width: "80", strands: "4", members: {} };
const MOST_UNDONE = 100;

// `draft` marks a picture that was not read with confidence: it gets no number until the user vouches for it.
const state = { bridge: null, view: null, draft: false, shape: {}, answer: null };
const history = [];
const designs = new Set();
let latest = 0; // counts the changes, so that a late answer to an earlier one is dropped
let waiting = null;
let asking = false;

const editor = new Editor(byId("canvas"), state, {
  willEdit: remember,
  edited,
  chosen() {
    const name = editor.chosenMember;
    byId("chosen").hidden = name === undefined;
    byId("chosen-name").textContent = `Strands in ${name}`;
    byId("member-strands").value = state.answer?.strands?.[name] || "";
  },
});

async function post(path, body) {
  try {
    const response = await fetch(`api/${path}`, { method: "POST", body });
    return await response.json();
  } catch {
    return { error: "There is no answer from the server. Check that `structsolve bridge serve` is running." };
  }
}

/** Send one request at a time. Of those made meanwhile, as in a drag, only the last is sent. */
async function ask(path, body, use = show) {
  waiting = { path, body, use, number: ++latest };
  if (asking) return;
  asking = true;
  document.body.classList.add("busy");
  while (waiting) {
    const request = waiting;
    waiting = null;
    const answer = await post(request.path, request.body);
    // A file's own line numbers help; those of the page's one-line document do not.
    if (answer.problem && typeof request.body === "string") {
      answer.error = [answer.item?.replace(/^--/, ""), answer.problem].filter(Boolean).join(": ");
    }
    if (request.number === latest || (request.use === show && waiting?.use === show)) request.use(answer);
  }
  asking = false;
  document.body.classList.remove("busy");
}

function show(answer) {
  state.answer = answer;
  say("error", answer?.error);
  byId("answer").replaceChildren(...answerElements(answer));
  byId("keep").hidden = !answer?.result;
  byId("download").disabled = !answer?.yaml;
  editor.draw();
}

function predict() {
  byId("accept").hidden = !state.draft;
  editor.draw();
  if (!state.draft) return ask("bridge", JSON.stringify(state.bridge));
  latest++;
  show(null);
}

/** After a change to a joint or a member, the truss is no longer a named one. */
function edited() {
  byId("type").value = state.shape.type = "";
  predict();
}

function snapshot() {
  const { bridge, view, draft, shape } = state;
  return { bridge: structuredClone(bridge), view, draft, shape: { ...shape } };
}

function remember() {
  if (!state.bridge) return;
  if (history.push(snapshot()) > MOST_UNDONE) history.shift();
  byId("undo").disabled = false;
}

/** Put a bridge in the editor. */
function adopt({ bridge, view, draft = false, shape = {} }) {
  Object.assign(state, { bridge: structuredClone(bridge), view, draft });
  completeStrands(state.bridge);
  for (const [id, value] of Object.entries(shape)) byId(id).value = value;
  for (const id of ["type", "height", "panels"]) state.shape[id] = byId(id).value;
  fillInputs(state.bridge, document.activeElement);
  say("notice", view.notice);
  byId("accept").hidden = !draft;
  byId("whole").hidden = !view.frame || view.box === view.frame;
  editor.choose();
}

/** Take a bridge that the server expanded into nodes and members. */
function adoptAnswer(answer, shape) {
  if (answer.document) {
    const bridge = { span: String(Number(answer.span_mm.toPrecision(10))), ...answer.document };
    adopt({ bridge, view: viewOf(bridge), shape });
  }
  show(answer);
}

function namedTruss() {
  const { units, span, width, strands, material, glue, bracing } = state.bridge ?? FIRST_BRIDGE;
  const truss = { type: typed("type"), span: span === "unknown" ? FIRST_BRIDGE.span : span };
  Object.assign(truss, { height: typed("height"), panels: typed("panels") });
  const counts = Object.fromEntries(GROUPS.map((group) => [group, strands[group] ?? strands]));
  ask("bridge", JSON.stringify({ units, width, strands: counts, material, glue, bracing, truss }), adoptAnswer);
}

function adoptPhoto(photo) {
  if (photo.error) return show(photo);
  const [width, height] = photo.size;
  const notice = [photo.refusal, ...photo.warnings].filter(Boolean).join(" ");
  const { picture, doubtful, homography } = photo;
  const bridge = { ...photo.document, nodes: photo.points, span: photo.span_mm?.toFixed(0) ?? "unknown" };
  const view = { ...viewOf(bridge, homography), frame: [-0.5, -0.5, width, height], picture, doubtful, notice };
  if (photo.refusal) view.box = view.frame;
  delete bridge.supports; // the two ends, wherever the user's corrections put them
  remember();
  show(null);
  adopt({ bridge, view, draft: Boolean(photo.refusal), shape: { type: "" } });
  predict();
}

function onFile(id, use) {
  byId(id).addEventListener("change", ({ target }) => {
    if (target.files.length) use(target.files[0]);
    target.value = "";
  });
}

function chooseTool(tool) {
  editor.tool = tool;
  for (const button of document.querySelectorAll("[data-tool]")) {
    button.setAttribute("aria-pressed", button.dataset.tool === tool);
  }
  byId("hint").textContent = HINTS[tool];
  editor.choose();
}

function showComparison() {
  const actions = {
    Show(design) {
      remember();
      adopt(design.snapshot);
      predict();
    },
    Remove(design) {
      designs.delete(design);
      showComparison();
    },
  };
  byId("comparison").hidden = !designs.size;
  byId("designs").replaceChildren(comparisonTable(designs, actions));
}

onFile("photo", (file) => ask("photo", file, adoptPhoto));
onFile("file", (file) => {
  remember();
  ask("bridge", file, (answer) => adoptAnswer(answer, { type: "" }));
});

for (const button of document.querySelectorAll("[data-tool]")) {
  button.addEventListener("click", () => chooseTool(button.dataset.tool));
}

for (const id of ["size", "material"]) {
  byId(id).addEventListener("input", ({ target }) => {
    if (!state.bridge) return;
    remember();
    readInput(state.bridge, target);
    fillInputs(state.bridge, target);
    // A named truss keeps its typed height as its span changes; a drawn one is scaled whole.
    if (byId("type").value && byId("span").value.trim()) namedTruss();
    else predict();
  });
}

byId("shape").addEventListener("input", () => {
  if (!byId("type").value) return;
  remember();
  namedTruss();
});

byId("member-strands").addEventListener("input", ({ target }) => {
  remember();
  state.bridge.members[editor.chosenMember].strands = target.value.trim() || undefined;
  fillInputs(state.bridge);
  edited();
});

byId("undo").addEventListener("click", () => {
  adopt(history.pop());
  byId("undo").disabled = !history.length;
  predict();
});

byId("whole").addEventListener("click", ({ target }) => {
  editor.showsWholePicture = !editor.showsWholePicture;
  target.setAttribute("aria-pressed", editor.showsWholePicture);
  editor.draw();
});

byId("accept").addEventListener("click", () => {
  remember();
  adopt({ bridge: state.bridge, view: { ...state.view, notice: "" } });
  predict();
});

byId("manual").addEventListener("submit", (event) => {
  event.preventDefault();
  ask("parameters", JSON.stringify({ ...quantities("material"), ...quantities("manual") }));
});

byId("keep").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = byId("design-name").value.trim() || `Design ${designs.size + 1}`;
  designs.add({ name, result: state.answer.result, snapshot: state.answer.document && snapshot() });
  byId("design-name").value = "";
  showComparison();
});

byId("download").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([state.answer.yaml], { type: "application/yaml" }));
  html("a", { href, download: "bridge.yaml" }).click();
  URL.revokeObjectURL(href);
});

chooseTool("move");
namedTruss();
