import { Graph, layout, type Point } from '@dagrejs/dagre';
import type { Card } from '../../workflow/board.js';

export const NODE = { width: 184, height: 58 };

/** Beyond these, a drawing is slow to lay out and too tangled to read. */
const MOST_NODES = 60;
const MOST_EDGES = 120;

export type Shape = { ids: string[]; edges: [from: string, to: string][] };
export type Drawing = {
  width: number;
  height: number;
  places: Map<string, Point>;
  lines: { from: string; to: string; path: string }[];
};

function shapeOf(cards: readonly Card[]): Shape {
  const ids = new Set(cards.map(({ id }) => id));
  const edges = cards.flatMap(({ id, depends_on = [] }) =>
    depends_on.filter((other) => ids.has(other)).map((other): [string, string] => [other, id]),
  );
  return { ids: [...ids], edges };
}

/** The whole plan if it is small, else the phases nearest to `centres`. */
export function neighbourhood(cards: readonly Card[], centres: readonly string[]): Shape {
  const whole = shapeOf(cards);
  if (whole.ids.length <= MOST_NODES && whole.edges.length <= MOST_EDGES) return whole;
  const adjacent = new Map(whole.ids.map((id): [string, string[]] => [id, []]));
  for (const [from, to] of whole.edges) adjacent.get(to)?.push(from);
  for (const [from, to] of whole.edges) adjacent.get(from)?.push(to);
  const queue = new Set(centres.filter((id) => adjacent.has(id)));
  const near = new Set<string>();
  let edges = 0;
  for (const id of queue) {
    const others = adjacent.get(id) ?? [];
    edges += others.filter((other) => near.has(other)).length;
    if (near.size === MOST_NODES || edges > MOST_EDGES) break;
    near.add(id);
    for (const other of others) queue.add(other);
  }
  return shapeOf(cards.filter(({ id }) => near.has(id)));
}

/** A smooth line through the points that leaves and arrives level. */
function pathThrough(points: readonly Point[]): string {
  const step = ({ x, y }: Point, index: number): string => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  };
  return points.map(step).join('');
}

export function draw({ ids, edges }: Shape): Drawing {
  // The library keeps nodes in plain objects, where an id such as "constructor" would not be safe.
  const key = (id: string): string => `:${id}`;
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 56, marginx: 24, marginy: 24 });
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
