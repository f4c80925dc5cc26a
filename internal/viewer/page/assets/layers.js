// Lays a directed graph out in rows, so that edges point down and seldom cross: the method of
// Sugiyama, Tagawa and Toda, with a limit on the width of a row.

/** @import { Point } from "./diagram.js" */
/** @typedef {{from: string, to: string}} Edge */
/**
 * A node, or a place where an edge passes a row.
 * @typedef {{width: number, row: number, x: number, above: Slot[], below: Slot[]}} Slot
 */

const GAP = 18;
const SWEEPS = 24;

/**
 * Orders nodes so that as few edges as is easily had point backwards; none does in a graph without cycles.
 * @param {string[]} keys
 * @param {Edge[]} edges
 */
export function orderOf(keys, edges) {
  const [leaving, arriving] = [Map.groupBy(edges, (e) => e.from), Map.groupBy(edges, (e) => e.to)];
  /** @param {string} key */
  const surplus = (key) => (arriving.has(key) ? (leaving.get(key)?.length ?? 0) - (arriving.get(key)?.length ?? 0) : keys.length);
  const seen = new Set();
  /** @type {string[]} */
  const finished = [];
  /** @param {string} key */
  const visit = (key) => {
    if (seen.has(key)) return;
    seen.add(key);
    for (const edge of leaving.get(key) ?? []) visit(edge.to);
    finished.push(key);
  };
  keys.toSorted((a, b) => surplus(b) - surplus(a)).forEach(visit);
  return new Map(finished.reverse().map((key, i) => [key, i]));
}

/**
 * Returns the edges that a longer path implies.
 * @template {Edge} E
 * @param {string[]} keys
 * @param {E[]} edges
 */
export function impliedEdges(keys, edges) {
  const order = orderOf(keys, edges);
  const forward = edges.filter((e) => Number(order.get(e.from)) < Number(order.get(e.to)));
  const leaving = Map.groupBy(forward, (e) => e.from);
  /** @type {Map<string, Set<string>>} What each node reaches in two steps or more. */
  const far = new Map();
  for (const key of [...order.keys()].reverse()) {
    const beyond = (leaving.get(key) ?? []).flatMap(({ to }) => [...(far.get(to) ?? []), ...(leaving.get(to) ?? []).map((e) => e.to)]);
    far.set(key, new Set(beyond));
  }
  return new Set(forward.filter((e) => far.get(e.from)?.has(e.to)));
}

/**
 * @param {Map<string, number>} widths The nodes.
 * @param {Edge[]} edges
 * @param {{height: number, pitch: number, widest: number, gap?: number}} sizes Of a node, from row to row, of a row, and between nodes.
 */
export function layOut(widths, edges, { height, pitch, widest, gap = GAP }) {
  const slots = slotsOf(widths, edges, widest, gap);
  /** @param {string} key */
  const slotOf = (key) => /** @type {Slot} */ (slots.get(key));
  const rows = Map.groupBy(slots.values(), (slot) => slot.row);
  const chains = new Map(
    edges.map((edge) => {
      const [top, bottom] = [slotOf(edge.from), slotOf(edge.to)].sort((a, b) => a.row - b.row);
      const chain = [top];
      for (let row = top.row + 1; row < bottom.row; row++) {
        chain.push({ width: 0, row, x: 0, above: [], below: [] });
        rows.get(row)?.push(chain[chain.length - 1]);
      }
      chain.push(bottom);
      for (const [i, slot] of chain.slice(1).entries()) {
        slot.above.push(chain[i]);
        chain[i].below.push(slot);
      }
      return [edge, chain];
    }),
  );
  const downwards = [...rows].sort((a, b) => a[0] - b[0]).map(([, row]) => row);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of sweep % 2 ? downwards.toReversed() : downwards) {
      settle(row, gap, (slot) => (sweep >= SWEEPS - 4 ? [...slot.above, ...slot.below] : sweep % 2 ? slot.below : slot.above));
    }
  }
  for (const chain of chains.values()) straighten(chain.slice(1, -1), rows, gap / 2);

  return {
    /** @param {string} key */
    rectOf(key) {
      const { x, width, row } = slotOf(key);
      return { x: x - width / 2, y: row * pitch, width, height };
    },
    /**
     * Returns an edge's way. One that was not laid out goes straight.
     * @param {Edge} edge
     * @returns {Point[]}
     */
    pointsOf(edge) {
      const isUpward = slotOf(edge.from).row > slotOf(edge.to).row;
      const chain = chains.get(edge) ?? [slotOf(edge.from), slotOf(edge.to)].sort((a, b) => a.row - b.row);
      const points = chain.flatMap((slot, i) => {
        // Edges fan out along a node's side, and one that points up keeps clear of its twin.
        const toward = chain[i === 0 ? 1 : i - 1].x - slot.x;
        const x = slot.x + (slot.width / 2.6) * Math.tanh(toward / 400) + (isUpward && slot.width ? 14 : 0);
        const ends = /** @type {Point[]} */ ([0, height].map((y) => [x, slot.row * pitch + y]));
        return ends.slice(i === 0 ? 1 : 0, i === chain.length - 1 ? 1 : 2);
      });
      return isUpward ? points.reverse() : points;
    },
  };
}

/**
 * Gives each node the first row below those that lead to it that has room.
 * @param {Map<string, number>} widths
 * @param {Edge[]} edges
 * @param {number} widest
 * @param {number} gap
 */
function slotsOf(widths, edges, widest, gap) {
  const order = orderOf([...widths.keys()], edges);
  const downward = edges.map((e) => (Number(order.get(e.from)) < Number(order.get(e.to)) ? e : { from: e.to, to: e.from }));
  const [leaving, arriving] = [Map.groupBy(downward, (e) => e.from), Map.groupBy(downward, (e) => e.to)];
  /** @type {Map<string, number>} The length of the longest path from each node. */
  const tails = new Map();
  for (const key of [...order.keys()].reverse()) {
    tails.set(key, Math.max(arriving.has(key) ? 0 : -1, ...(leaving.get(key) ?? []).map((e) => Number(tails.get(e.to)) + 1)));
  }
  /** @type {Map<string, Slot>} */
  const slots = new Map();
  /** @type {number[]} */
  const filled = [];
  /** @type {(slot: Slot, row: number) => void} */
  const put = (slot, row) => {
    filled[row] = (filled[row] ?? 0) + slot.width + gap;
    slot.row = row;
  };
  /** @type {(slot: Slot, row: number) => boolean} */
  const fits = (slot, row) => !filled[row] || filled[row] + slot.width <= widest;
  // Long paths go first, so that it is the leaves that make way. Nodes without edges go below all others.
  let floor = 0;
  for (const key of [...widths.keys()].sort((a, b) => Number(tails.get(b)) - Number(tails.get(a)))) {
    const slot = { width: Number(widths.get(key)), row: 0, x: 0, above: [], below: [] };
    let row = tails.get(key) === -1 ? floor : Math.max(0, ...(arriving.get(key) ?? []).map((e) => Number(slots.get(e.from)?.row) + 1));
    while (!fits(slot, row)) row++;
    put(slot, row);
    slots.set(key, slot);
    if (tails.get(key) !== -1) floor = filled.length;
  }
  // A node that nothing leads to moves down to what it leads to.
  for (const [key, slot] of slots) {
    if (arriving.has(key) || !leaving.has(key)) continue;
    let row = Math.min(...(leaving.get(key) ?? []).map((e) => Number(slots.get(e.to)?.row))) - 1;
    while (row > slot.row && !fits(slot, row)) row--;
    filled[slot.row] -= slot.width + gap;
    put(slot, row);
  }
  return slots;
}

/**
 * Orders a row by where its slots' neighbours are, and puts each as near to them as the others allow.
 * @param {Slot[]} row
 * @param {number} gap
 * @param {(slot: Slot) => Slot[]} neighboursOf
 */
function settle(row, gap, neighboursOf) {
  for (const slot of row) {
    const neighbours = neighboursOf(slot);
    if (neighbours.length > 0) slot.x = neighbours.reduce((sum, other) => sum + other.x, 0) / neighbours.length;
  }
  row.sort((a, b) => a.x - b.x);
  // With the room that slots need taken out, this is an isotonic regression: neighbours that collide are pooled.
  const offsets = [0];
  for (let i = 1; i < row.length; i++) {
    offsets.push(offsets[i - 1] + (row[i - 1].width + row[i].width) / 2 + (row[i - 1].width + row[i].width ? gap : gap / 2));
  }
  /** @type {{sum: number, size: number}[]} */
  const pools = [];
  for (const [i, slot] of row.entries()) {
    const pool = { sum: slot.x - offsets[i], size: 1 };
    for (let before = pools.at(-1); before && before.sum / before.size > pool.sum / pool.size; before = pools.at(-1)) {
      pool.sum += before.sum;
      pool.size += before.size;
      pools.pop();
    }
    pools.push(pool);
  }
  const starts = pools.flatMap(({ sum, size }) => Array.from({ length: size }, () => sum / size));
  for (const [i, slot] of row.entries()) slot.x = starts[i] + offsets[i];
}

/**
 * Lines up the places where an edge passes rows, for as many rows at a time as have room.
 * @param {Slot[]} passes
 * @param {Map<number, Slot[]>} rows
 * @param {number} gap
 */
function straighten(passes, rows, gap) {
  /** @type {{slots: Slot[], left: number, right: number}[]} */
  const runs = [];
  for (const slot of passes) {
    const row = rows.get(slot.row) ?? [];
    const [before, after] = [row[row.indexOf(slot) - 1], row[row.indexOf(slot) + 1]];
    const [left, right] = [before ? before.x + before.width / 2 + gap : -Infinity, after ? after.x - after.width / 2 - gap : Infinity];
    const run = runs.at(-1);
    if (run && left <= run.right && right >= run.left) {
      Object.assign(run, { slots: [...run.slots, slot], left: Math.max(left, run.left), right: Math.min(right, run.right) });
    } else runs.push({ slots: [slot], left, right });
  }
  for (const { slots, left, right } of runs) {
    const x = Math.max(left, Math.min(slots[0].x, right));
    for (const slot of slots) slot.x = x;
  }
}
