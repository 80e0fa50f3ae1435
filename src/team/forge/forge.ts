import type { Remark } from '../../store/pull-requests.js';
import { type Api, hasStatus, ifMissing, listOf } from './api.js';
import { type Pull, pull } from './replies.js';

/** Where one forge differs from the other. */
export interface Dialect {
  api: Api;
  /** The query that narrows a list of pull requests towards one branch, the latest first. */
  narrow(branch: string): string;
  /** Failed checks, then comments. `known` has earlier remarks, whose logs need not be fetched again. */
  remarksOn(pull: Pull, known: readonly Remark[]): Promise<Remark[]>;
}

export type Proposal = { head: string; base: string; title: string; body: string };

function isOf({ head, base }: Pull, proposal: Proposal): boolean {
  const isFork = head.repo?.id !== base.repo?.id;
  return !isFork && [head.ref, head.label].includes(proposal.head) && base.ref === proposal.base;
}

/** All that phaseline asks of a forge. Merging is not among it. */
export class Forge {
  constructor(private readonly dialect: Dialect) {}

  /** Undefined when it was deleted. */
  get(number: number): Promise<Pull | undefined> {
    return this.dialect.api.one(pull, `pulls/${number}`).catch(ifMissing);
  }

  async findOpen(proposal: Proposal): Promise<Pull | undefined> {
    const { api, narrow } = this.dialect;
    const open = await api.all(listOf(pull), `pulls?state=open&${narrow(proposal.head)}`);
    return open.find((each) => isOf(each, proposal));
  }

  /** A branch's name may have served earlier attempts, so only a pull request of this very commit counts. */
  async findClosed(proposal: Proposal, commit: string | undefined): Promise<Pull | undefined> {
    const { api, narrow } = this.dialect;
    const latest = await api.one(listOf(pull), `pulls?state=closed&${narrow(proposal.head)}`);
    return latest?.find((each) => isOf(each, proposal) && each.head.sha === commit);
  }

  /** A forge refuses a second open pull request for a branch, which settles a race between two clones. */
  async open(proposal: Proposal): Promise<Pull> {
    try {
      return await this.dialect.api.one(pull, 'pulls', 'POST', proposal);
    } catch (error) {
      const rival = hasStatus(error, 409, 422) && (await this.findOpen(proposal));
      if (!rival) throw error;
      return rival;
    }
  }

  async describe(number: number, body: string): Promise<void> {
    await this.dialect.api.send('PATCH', `pulls/${number}`, { body });
  }

  remarksOn(request: Pull, known: readonly Remark[]): Promise<Remark[]> {
    return this.dialect.remarksOn(request, known);
  }
}
