import type { Usage } from '../../model/audit/record.js';
import { addUsage, dollars, tokensOf } from '../../model/audit/usage.js';

/** The least part of the budget that an agent is started with. */
const SMALLEST_SHARE = 0.02;

/** What one run has spent, and what it may. */
export class RunBudget {
  total: Usage = {};
  readonly byPhase = new Map<string, Usage>();
  private readonly shares = new Map<string, number>();

  constructor(
    private readonly limits: { dollars?: number; tokens?: number },
    private readonly jobs: number,
    private readonly onSpent: (message: string) => void,
  ) {}

  add(id: string, usage: Usage): void {
    this.total = addUsage(this.total, usage);
    this.byPhase.set(id, addUsage(this.byPhase.get(id), usage));
    const [cost, used] = [this.total.cost_usd ?? 0, tokensOf(this.total)];
    const { dollars: most = Number.POSITIVE_INFINITY, tokens = Number.POSITIVE_INFINITY } = this.limits;
    if (cost >= most) this.onSpent(`The budget of ${dollars(most)} is spent: ${dollars(cost)}.`);
    else if (used >= tokens) this.onSpent(`The limit of ${tokens} tokens is reached: ${used}.`);
  }

  /** Sets a part of what is left aside for one agent, so that several at once cannot each spend all of it. */
  share(id: string): number | undefined {
    const { dollars: most } = this.limits;
    if (most === undefined) return undefined;
    const left = most - (this.total.cost_usd ?? 0);
    const free = [...this.shares.values()].reduce((rest, share) => rest - share, left);
    const share = Math.max(free / Math.max(1, this.jobs - this.shares.size), Math.min(left, most * SMALLEST_SHARE));
    this.shares.set(id, share);
    return Math.max(1, Math.ceil(share * 1e4)) / 1e4;
  }

  release(id: string): void {
    this.shares.delete(id);
  }
}
