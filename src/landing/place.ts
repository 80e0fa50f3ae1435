import { setTimeout as sleep } from 'node:timers/promises';
import { placeIn, queueOf } from '../attempt/queue-view.js';
import { checksFor } from '../plan/gates.js';
import { OwnTicket, readTickets, type Ticket } from '../store/queue.js';
import { attemptOf } from '../store/state.js';
import { ifPossible } from '../system/if-possible.js';
import type { Release } from '../system/lock.js';
import { stoppable } from '../system/shell.js';
import { stopFile } from '../workspace/activity.js';
import type { Watch } from './checks/clean.js';
import type { Work } from './gather.js';
import type { EndTurn, Publisher } from './publisher.js';
import { offerOf } from './riders.js';
import type { Landing, Pause } from './stage.js';
import { isStopped, requireNotStopped, unheardFailure } from './verdict.js';

/** How long a batch waits for phases that are still committing their work, in milliseconds. */
const BOARDING = 5000;

/** Ends a wait, because another call has decided what becomes of the phase. */
class Woken extends Error {}

/** One call's place in the merge queue: its ticket, then the landing slot, and in a team the turn. */
export class Place {
  private readonly ticket: OwnTicket;
  private slot: Release | undefined;
  private endTurn: EndTurn | undefined;
  private pulse: NodeJS.Timeout | undefined;
  private isGathering = false;
  private told: string | undefined;
  /** The work that this call has offered to whoever holds the slot. */
  offered: Work | undefined;

  constructor(private readonly landing: Landing) {
    this.ticket = new OwnTicket(landing.project.layout, landing.report.phase_id);
  }

  private show(news: Parameters<OwnTicket['show']>[0]): void {
    this.ticket.show(news);
    this.isGathering = news.stage === 'gathering';
    this.tell();
    this.pulse ??= setInterval(() => ifPossible(() => this.tell()), 500).unref();
  }

  private tell(): void {
    const { project, call, report } = this.landing;
    const queue = queueOf(project);
    const place = queue && placeIn(queue, report.phase_id);
    if (place && place !== this.told) call.progress(place);
    this.told = place;
  }

  /** Asks a batch that is about to leave to wait for this phase. */
  announce(): void {
    if (!this.ticket.isShown) this.show({ stage: 'gathering' });
  }

  /** Nothing once it is this phase's turn to land; until then, what to wait for. */
  reach(work: Work, { takeTurn }: Publisher): Pause | undefined {
    const { project, call } = this.landing;
    this.slot ??= project.landingSlot.tryAcquire(call.locks);
    if (!this.slot) return { is: 'wait', until: () => this.wait(() => this.takeSlot(work)) };
    if (this.isGathering) this.show({ stage: 'landing' });
    if (!takeTurn || this.endTurn || checksFor(work.rules, work.phase) !== 'clean') return undefined;
    return { is: 'wait', until: () => this.wait(() => this.takeTurn(work, takeTurn)) };
  }

  private requireStillDue(work: Work): void {
    requireNotStopped(this.landing);
    const attempt = attemptOf(this.landing.project.state.read(), work.phase.id);
    if (attempt?.id !== work.attempt.id || attempt.stage !== 'running' || unheardFailure({ ...work, attempt }))
      throw new Woken();
  }

  private async wait(taking: () => Promise<void>): Promise<void> {
    try {
      await taking();
    } catch (error) {
      if (!(error instanceof Woken)) throw error;
    }
    if (this.ticket.isShown) this.show({ stage: 'landing' });
  }

  private async takeSlot(work: Work): Promise<void> {
    const { project, call } = this.landing;
    const offer = await offerOf(this.landing, work);
    if (offer) this.offered = work;
    this.show({ stage: 'waiting', offer: offer as Ticket['offer'] });
    const forever = { wait: Number.POSITIVE_INFINITY, waiting: () => this.requireStillDue(work) };
    this.slot = await project.landingSlot.acquire(call.locks, forever);
  }

  private async takeTurn(work: Work, take: NonNullable<Publisher['takeTurn']>): Promise<void> {
    this.endTurn = await take((behind) => {
      this.requireStillDue(work);
      this.show({ stage: 'waiting', behind });
      return true;
    });
  }

  /** The tickets that offer work, once those that were about to have had their moment. */
  async offers(): Promise<Ticket[]> {
    for (const until = Date.now() + BOARDING; ; await sleep(20)) {
      const others = readTickets(this.landing.project.layout).filter(({ id }) => id !== this.ticket.id);
      if (Date.now() > until || !others.some(({ stage }) => stage === 'gathering'))
        return others.filter(({ offer }) => offer);
    }
  }

  /** Runs checks for all to see. They are stopped with the call or the attempt, or once they are `pointless`. */
  async checking<T>(work: (watch: Watch) => Promise<T>, pointless = (): boolean => false): Promise<T> {
    const { landing } = this;
    const isOver = (): boolean => isStopped(landing) || pointless();
    const starting: Watch['starting'] = (what) =>
      this.show({ stage: 'landing', checking: { ...what, since: Date.now() } });
    const file = stopFile(landing.project, landing.report.phase_id, 'checks');
    const result = await stoppable(isOver, file, (signal) => work({ signal, starting }));
    if (this.ticket.isShown) this.show({ stage: 'landing' });
    return result;
  }

  /** Lets the next phase go. */
  async leaveSlot(): Promise<void> {
    const { slot, endTurn } = this;
    this.slot = undefined;
    this.endTurn = undefined;
    try {
      await endTurn?.();
    } finally {
      slot?.();
    }
  }

  async leave(): Promise<void> {
    clearInterval(this.pulse);
    try {
      this.ticket.remove();
    } finally {
      await this.leaveSlot();
    }
  }
}
