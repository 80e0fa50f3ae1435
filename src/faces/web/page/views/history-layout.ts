type Linked = { id: string; parent: string | null };

/** One row of a tree drawn as rails. Tracks are numbered from the left. */
export type TrackRow<Turn> = {
  turn: Turn;
  track: number;
  /** The tracks that come down into this turn: its children. */
  joining: number[];
  /** The tracks that run past it. */
  passing: number[];
  /** Whether it is the head or one of its ancestors. */
  current: boolean;
};

/** Lays out turns, newest first. The line that leads to the head keeps the first track. */
export function tracksOf<Turn extends Linked>(newestFirst: readonly Turn[], head: string | null): TrackRow<Turn>[] {
  // The turn that each track is heading for.
  const awaited: (string | null)[] = [head];
  return newestFirst.map((turn) => {
    const used = [...awaited.keys()].filter((track) => awaited[track] !== null);
    const joining = used.filter((track) => awaited[track] === turn.id);
    const free = awaited.indexOf(null, 1);
    const track = joining[0] ?? (free === -1 ? awaited.length : free);
    for (const each of joining) awaited[each] = null;
    awaited[track] = turn.parent;
    return {
      turn,
      track,
      joining: turn.id === head ? joining.slice(1) : joining,
      passing: used.filter((each) => !joining.includes(each)),
      current: track === 0,
    };
  });
}
