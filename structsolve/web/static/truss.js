// Edits of a bridge document, which has the keys of a bridge file, and the mapping to the picture.

/** Map a point by a 3 × 3 homography. */
export function mapped(matrix, [x, y]) {
  const [u, v, w] = matrix.map(([a, b, c]) => a * x + b * y + c);
  return [u / w, v / w];
}

/** The adjugate, which as a homography is the inverse. */
export function inverse(m) {
  const cofactor = (i, j) =>
    m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
    m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
  return [0, 1, 2].map((i) => [0, 1, 2].map((j) => cofactor(j, i)));
}

/** The homography `toNodes` from the drawing to the nodes, and the box of the drawing that holds the truss. */
export function viewOf(bridge, toNodes = [[1, 0, 0], [0, -1, 0], [0, 0, 1]]) {
  const points = Object.values(bridge.nodes).map((point) => mapped(inverse(toNodes), point));
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const margin = 0.12 * Math.max(width, height);
  return { toNodes, box: [left - margin, top - margin, width + 2 * margin, height + 2 * margin] };
}

function freeName(taken, nameOf) {
  for (let count = 0; ; count++) if (!Object.hasOwn(taken, nameOf(count))) return nameOf(count);
}

/** Join two joints, unless they are joined. `like` lends its group and strands. */
export function addMember(bridge, first, second, like = {}) {
  const joined = Object.values(bridge.members).some(({ nodes }) => nodes.includes(first) && nodes.includes(second));
  if (joined || first === second) return;
  const name = freeName(bridge.members, (count) => `${first}-${second}${count ? `-${count}` : ""}`);
  bridge.members[name] = { ...like, nodes: [first, second] };
}

/** Add a joint. One that is placed on a member splits it. */
export function addJoint(bridge, point, onMember) {
  const lettered = (count) => String.fromCharCode(65 + (count % 26)) + (count < 26 ? "" : Math.floor(count / 26) + 1);
  const name = freeName(bridge.nodes, lettered);
  bridge.nodes[name] = point;
  if (onMember === undefined) return;
  const member = bridge.members[onMember];
  delete bridge.members[onMember];
  for (const end of member.nodes) addMember(bridge, end, name, member);
}

export function removeJoint(bridge, name) {
  delete bridge.nodes[name];
  for (const [key, { nodes }] of Object.entries(bridge.members)) if (nodes.includes(name)) delete bridge.members[key];
  if (bridge.load_at?.includes(name)) toggle(bridge, "load_at", name);
  // Without the key, the bridge rests on its two ends.
  if (bridge.supports?.includes(name)) delete bridge.supports;
}

/** Put a joint on the list `supports` or `load_at`, or take it off. */
export function toggle(bridge, key, name) {
  const listed = bridge[key] ?? [];
  bridge[key] = listed.includes(name) ? listed.filter((other) => other !== name) : [...listed, name];
  if (!bridge[key].length) delete bridge[key];
}
