/** The order in which locks nest, outermost first. */
const RANKS = ['run', 'landing slot', 'phase', 'checks', 'remote', 'project'] as const;

export type LockRank = (typeof RANKS)[number];

/** The locks that one call holds. Waiting only for locks of a later rank is what rules a deadlock out. */
export class HeldLocks {
  private readonly ranks = new Map<string, LockRank>();

  has(path: string): boolean {
    return this.ranks.has(path);
  }

  /** The rank of a held lock that may not be kept while waiting for one of `rank`. */
  inTheWayOf(rank: LockRank): LockRank | undefined {
    return [...this.ranks.values()].find((held) => RANKS.indexOf(held) >= RANKS.indexOf(rank));
  }

  requireOrder(rank: LockRank): void {
    const held = this.inTheWayOf(rank);
    if (held) throw new Error(`A ${rank} lock was asked for while a ${held} lock is held, which could deadlock.`);
  }

  /** Counts a lock as held until the function returned has released it. */
  add(path: string, rank: LockRank, release: () => void): () => void {
    this.ranks.set(path, rank);
    return () => {
      this.ranks.delete(path);
      release();
    };
  }
}
