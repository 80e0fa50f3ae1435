// Which phases the graph shows, and where.

import { Graph, layout, type Point } from '@dagrejs/dagre';
import type { Card } from '../../../../features/reviews/dashboard/board.js';

export const NODE = { width: 184, height: 58 };

/** Beyond these, a drawing is slow to lay out and too tangled to read. */
const MOST_NODES = 60;
const MOST_EDGES = 120;
/** Phases that can run have no lines between them, so more of them can be read. */
const MOST_CENTRES = 300;

export type Shape = { ids: string[]; edges: [from: string, to: string][] };

function shapeOf(cards: readonly Card[]): Shape {
  const ids = new Set(cards.map(({ id }) => id));
  const edges = cards.flatMap(({ id, depends_on = [] }) =>
    depends_on.filter((other) => ids.has(other)).map((other): [string, string] => [other, id]),
  );
  return { ids: [...ids], edges };
}

/** By phase, how many of its dependencies and of its dependents are not drawn. */
type Cuts = Map<string, { before: number; after: number }>;

/** The whole plan if it is small. Else `centres`, then what still blocks them, then whatever is nearest. */
export function neighbourhood(cards: readonly Card[], centres: readonly string[]): Shape & { cuts: Cuts } {
  const whole = shapeOf(cards);
  if (whole.ids.length <= MOST_NODES && whole.edges.length <= MOST_EDGES) return { ...whole, cuts: new Map() };
  const links = new Map(whole.ids.map((id) => [id, { before: [] as string[], after: [] as string[] }]));
  for (const [from, to] of whole.edges) {
    links.get(to)?.before.push(from);
    links.get(from)?.after.push(to);
  }
  const around = (id: string): string[] => [...(links.get(id)?.before ?? []), ...(links.get(id)?.after ?? [])];
  const blockers = new Map(cards.map(({ id, waits_for = [] }) => [id, waits_for]));
  const near = new Set<string>();
  let edges = 0;
  const grow = (seeds: Iterable<string>, most: number, onward: (id: string) => readonly string[]): void => {
    const queue = new Set(seeds);
    for (const id of queue) {
      if (!links.has(id)) continue;
      if (!near.has(id)) {
        const added = around(id).filter((other) => near.has(other)).length;
        if (near.size >= most || edges + added > MOST_EDGES) return;
        near.add(id);
        edges += added;
      }
      for (const other of onward(id)) queue.add(other);
    }
  };
  grow(centres, MOST_CENTRES, () => []);
  // A few places are kept for what comes after, however long the chain before is.
  grow(near, MOST_NODES - 10, (id) => blockers.get(id) ?? []);
  grow(near, MOST_NODES, around);
  const hidden = (ids: readonly string[] = []): number => ids.filter((id) => !near.has(id)).length;
  const cuts: Cuts = new Map(
    [...near].map((id) => [id, { before: hidden(links.get(id)?.before), after: hidden(links.get(id)?.after) }]),
  );
  return { ...shapeOf(cards.filter(({ id }) => near.has(id))), cuts };
}

/** A smooth line through the points that leaves and arrives level. */
function pathThrough(points: readonly Point[]): string {
  const step = ({ x, y }: Point, index: number): string => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  };
  return points.map(step).join('');
}

export function draw({ ids, edges }: Shape) {
  // The library keeps nodes in plain objects, where an id such as "constructor" would not be safe.
  const key = (id: string): string => `:${id}`;
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 56, marginx: 48, marginy: 24 });
  for (const id of ids) graph.setNode(key(id), { ...NODE });
  for (const [from, to] of edges) graph.setEdge(key(from), key(to), {});
  layout(graph);
  const side = (id: string, sign: number): Point => {
    const { x, y } = graph.node(key(id)) as Point;
    return { x: x + (sign * NODE.width) / 2, y };
  };
  const lines = edges.map(([from, to]) => {
    // The first and last two points lie in the gaps next to the nodes, which one curve crosses more cleanly.
    const between = (graph.edge(key(from), key(to)).points as Point[]).slice(2, -2);
    const level = between.flatMap(({ x, y }, index) =>
      index % 2 === 0 ? [-1, 1].map((sign) => ({ x: x + (sign * NODE.width) / 2, y })) : [],
    );
    return { from, to, path: pathThrough([side(from, 1), ...level, side(to, -1)]) };
  });
  const { width = 0, height = 0 } = graph.graph();
  const places = new Map(ids.map((id) => [id, { x: side(id, -1).x, y: side(id, -1).y - NODE.height / 2 }]));
  return { width, height, places, lines };
}
