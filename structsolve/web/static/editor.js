// The drawing: shows the truss over its picture, and turns taps and drags into edits.

import { svg } from "./dom.js";
import { addJoint, addMember, inverse, mapped, removeJoint, toggle } from "./truss.js";

const JOINT_REACH = 16; // screen pixels
const MEMBER_REACH = 10;
const LEAST_DRAG = 3;

export const HINTS = {
  move: "Drag a joint, or tap a member to set its strands.",
  joint: "Tap to add a joint. On a member, it splits the member.",
  member: "Tap one joint and then another.",
  delete: "Tap a joint or a member to delete it.",
  support: "Tap a joint to make it a support, or to free it.",
  load: "Tap the joints that share the load. With none, it hangs at midspan.",
};

const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);

function nearestOnSegment([x, y], [[ax, ay], [bx, by]]) {
  const share = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2);
  const along = Math.min(Math.max(share, 0), 1);
  return [ax + along * (bx - ax), ay + along * (by - ay)];
}

/** The name whose point is nearest, if that is within reach. */
function nearest(points, target, reach) {
  const gaps = points.map(([, point]) => distance(point, target));
  const least = Math.min(...gaps);
  return least <= reach ? points[gaps.indexOf(least)][0] : undefined;
}

export class Editor {
  tool = "move";
  showsWholePicture = false;
  chosenJoint;
  chosenMember;
  #drag;

  /**
   * @param state Holds `bridge`, `view`, and the server's last `answer`.
   * @param on `willEdit` is called before a change, `edited` after it, and `chosen` when a member is picked.
   */
  constructor(canvas, state, on) {
    Object.assign(this, { canvas, state, on });
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    for (const type of ["pointerup", "pointercancel"]) canvas.addEventListener(type, () => (this.#drag = undefined));
    window.addEventListener("resize", () => this.draw());
  }

  choose(joint, member) {
    Object.assign(this, { chosenJoint: joint, chosenMember: member });
    this.on.chosen();
    this.draw();
  }

  /** The length of one screen pixel in the drawing. */
  get #pixel() {
    return 1 / this.canvas.getScreenCTM().a;
  }

  #pointOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.canvas.getScreenCTM().inverse());
    return [x, y];
  }

  #geometry() {
    const { bridge, view } = this.state;
    const fromNodes = inverse(view.toNodes);
    const joints = new Map(Object.entries(bridge.nodes).map(([name, point]) => [name, mapped(fromNodes, point)]));
    const members = Object.entries(bridge.members).map(([name, { nodes }]) => [name, nodes.map((n) => joints.get(n))]);
    return { joints, members };
  }

  #edit(change) {
    this.on.willEdit();
    change(this.state.bridge);
    this.choose();
    this.on.edited();
  }

  #press(event) {
    if (!this.state.bridge || !event.isPrimary || event.button) return;
    const point = this.#pointOf(event);
    const { joints, members } = this.#geometry();
    const joint = nearest([...joints], point, JOINT_REACH * this.#pixel);
    const feet = members.map(([name, ends]) => [name, nearestOnSegment(point, ends)]);
    const member = joint === undefined ? nearest(feet, point, MEMBER_REACH * this.#pixel) : undefined;
    const onJoint = joint !== undefined;

    if (this.tool === "move") {
      if (onJoint) this.#drag = { joint, from: point, place: joints.get(joint), begun: false };
      this.canvas.setPointerCapture(event.pointerId);
      this.choose(joint, member);
    } else if (this.tool === "joint" && !onJoint) {
      const place = new Map(feet).get(member) ?? point;
      this.#edit((bridge) => addJoint(bridge, mapped(this.state.view.toNodes, place), member));
    } else if (this.tool === "member") {
      const first = this.chosenJoint;
      if (first === undefined || !onJoint || first === joint) this.choose(joint);
      else this.#edit((bridge) => addMember(bridge, first, joint));
    } else if (this.tool === "delete") {
      if (onJoint) this.#edit((bridge) => removeJoint(bridge, joint));
      else if (member !== undefined) this.#edit((bridge) => delete bridge.members[member]);
    } else if (this.tool !== "joint" && onJoint) {
      this.#edit((bridge) => toggle(bridge, this.tool === "load" ? "load_at" : "supports", joint));
    }
  }

  #move(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    const point = this.#pointOf(event);
    if (!drag.begun && distance(point, drag.from) < LEAST_DRAG * this.#pixel) return;
    if (!drag.begun) this.on.willEdit();
    drag.begun = true;
    const place = drag.place.map((value, axis) => value + point[axis] - drag.from[axis]);
    this.state.bridge.nodes[drag.joint] = mapped(this.state.view.toNodes, place);
    this.on.edited();
  }

  draw() {
    const { bridge, view, answer } = this.state;
    if (!bridge) return;
    this.canvas.setAttribute("viewBox", ((this.showsWholePicture && view.frame) || view.box).join(" "));
    // The picture stays in place between drawings, so that it is decoded once.
    if (this.canvas.firstChild?.getAttribute("href") !== (view.picture ?? "")) {
      const [x, y, width, height] = view.frame ?? [0, 0, 0, 0];
      this.canvas.replaceChildren(svg("image", { href: view.picture ?? "", x, y, width, height }), svg("g", {}));
    }
    const pixel = this.#pixel;
    const label = (text, [x, y], rise, size, kind = "") =>
      svg("text", { x, y: y - rise * pixel, "font-size": size * pixel, class: kind }, text);
    const { joints, members } = this.#geometry();
    const [halos, lines, marks] = [[], [], []];

    for (const [name, [[x1, y1], [x2, y2]]] of members) {
      const [use, strands] = [answer?.utilisation?.[name], answer?.strands?.[name]];
      const width = Math.min(2 + Math.sqrt(strands || 2), 9);
      const stroke = use === undefined ? "#4a5563" : `hsl(${215 * (1 - use)} 80% 45%)`;
      const halo = name === this.chosenMember ? "halo chosen" : "halo";
      const kind = view.doubtful?.includes(name) ? "member doubtful" : "member";
      halos.push(svg("line", { x1, y1, x2, y2, class: halo, "stroke-width": width + 3 }));
      lines.push(svg("line", { x1, y1, x2, y2, class: kind, stroke, "stroke-width": width, "data-member": name }));
      if (strands) marks.push(label(strands, [(x1 + x2) / 2, (y1 + y2) / 2], 0, 11, "count"));
    }
    const supports = bridge.supports ?? answer?.document?.supports ?? [];
    for (const [name, point] of joints) {
      if (supports.includes(name)) marks.push(label("▲", point, -21, 18));
      if ((bridge.load_at ?? answer?.loaded ?? []).includes(name)) marks.push(label("↓", point, -27, 26));
      const kind = name === this.chosenJoint ? "joint chosen" : "joint";
      marks.push(svg("circle", { cx: point[0], cy: point[1], r: 5.5 * pixel, class: kind, "data-joint": name }));
      marks.push(label(name, point, 11, 12));
    }
    this.canvas.lastChild.replaceChildren(...halos, ...lines, ...marks);
  }
}
