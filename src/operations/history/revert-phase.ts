import { z } from 'zod';
import { findWork } from '../../attempt/landed-work.js';
import { originalLanding } from '../../attempt/past.js';
import { moveOf, noteRevert } from '../../attempt/reverts.js';
import { phaseId } from '../../engine/arguments.js';
import { baseOf, requireTip } from '../../engine/base.js';
import type { Call } from '../../engine/call.js';
import { commitWithControlFiles } from '../../engine/control-commit.js';
import { patiently } from '../../engine/patience.js';
import type { Project } from '../../engine/project.js';
import { preview, transact } from '../../engine/transact.js';
import type { Transaction } from '../../engine/transaction.js';
import { readProject } from '../../engine/view.js';
import { rewindTrailers } from '../../files/audit/seal.js';
import type { Message } from '../../files/commit-message.js';
import { buildTree, commitTree } from '../../git/build.js';
import type { WorkMove } from '../../history/turn.js';
import { checkRevert } from '../../landing/checks/revert.js';
import { isStopped } from '../../landing/verdict.js';
import { AGAIN, advice, toolNamed } from '../../plan/advice.js';
import type { CheckResult } from '../../plan/audit-record.js';
import { gatesOf } from '../../plan/gates.js';
import { digest, some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import { refresh } from '../../team/catch-up.js';
import { Remote } from '../../team/remote.js';
import { offerRevert, pushRevert } from '../../team/revert.js';
import { defineOperation } from '../define.js';
import { chooseRevert, requirePersonIfGated } from './revert-choice.js';
import { type RewoundCode, rewindCode } from './rewind-code.js';

const input = z.strictObject({
  phase_id: phaseId,
  with_dependents: z.boolean().optional(),
  dry_run: z.boolean().optional(),
});

type Request = z.output<typeof input>;

export type Revert = {
  phase_id: string;
  /** `waiting`: on `branch`, for a pull request. */
  status: 'pending' | 'completed' | 'verifying' | 'waiting';
  /** Latest landing first. */
  reverted: string[];
  files: string[];
  checks?: readonly CheckResult[];
  commit?: string;
  branch?: string;
  dry_run?: true;
  already?: true;
  next?: string;
};

/** `tree` is the base without the work, and with its own control files. */
type Undoing = RewoundCode & {
  id: string;
  ids: string[];
  moves: WorkMove[];
  tree: string;
  rules: Rules;
  words: Message;
};

const MOST_ROUNDS = 20;

/** Undefined when the phase was reverted already. */
async function workOut(
  tx: Transaction,
  { phase_id: id, with_dependents = false }: Request,
): Promise<Undoing | undefined> {
  const { project, rules } = tx;
  const chosen = chooseRevert(tx, id, with_dependents);
  if (!chosen) return undefined;
  const { ids, landings } = chosen;
  const tip = await requireTip(project, await baseOf(project, tx));
  const moves: WorkMove[] = [];
  for (const landing of landings) {
    const { work } = await findWork(project, tx, tip, landing.entry, originalLanding(project, landing.entry));
    moves.push(moveOf(landing, work?.commit ?? tip));
  }
  const code = await rewindCode(tx, { moves });
  requirePersonIfGated(tx, id, ids, code.files);
  const tree = await buildTree(project.checkout, { from: code.code, take: { commit: tip, paths: code.strays } });
  const phase = { ...tx.phase(id), category: 'revert' };
  const words = { phase, subject: ids.length > 1 ? `Revert phases ${some(ids)}` : `Revert phase ${id}: ${phase.name}` };
  return { ...code, id, ids, moves, tree, rules, words };
}

/** The commit, or undefined if anything that the checks relied on has moved. */
async function land(tx: Transaction, request: Request, checked: Undoing): Promise<{ commit?: string }> {
  const undoing = await workOut(tx, request);
  const terms = ({ tip, tree, ids, rules }: Undoing): string => digest([tip, tree, ids, gatesOf(rules), rules.setup]);
  if (!undoing || terms(undoing) !== terms(checked)) return {};
  const { id, ids, moves, base, tip, tree, status, words } = undoing;
  for (const each of ids) noteRevert(tx, each, true, each === id ? {} : { note: `with ${id}` });
  const message = { ...words, trailers: rewindTrailers(moves) };
  const { commit, controls } = await commitWithControlFiles(tx, { code: tree, parents: [tip], status, message });
  tx.commitAt({ do: 'advance', branch: base, from: tip, to: commit, controls });
  tx.turn = { base: commit, reverts: moves };
  return { commit };
}

async function publishTo(remote: Remote, request: Request, undoing: Undoing): Promise<Partial<Revert> | undefined> {
  const { project, call } = remote;
  const { rules, words } = undoing;
  // Hand edits are logged for real first, or the preview and the catching up would each log them.
  await transact(project, call, async () => ({}));
  const { commit } = await preview(project, call, (tx) => land(tx, request, undoing));
  const outcome = commit && (rules.land === 'push' ? 'declined' : await pushRevert(remote, commit));
  if (outcome !== 'declined') return outcome === 'pushed' ? { commit } : undefined;
  const branch = await offerRevert(remote, rules, undoing, words);
  const next = `The checked revert is on the branch ${branch} of "${remote.name}". Open a pull request into ${remote.base}; once it is merged, the phase is open again.`;
  return { status: 'waiting', branch, next };
}

/** One try, in the landing slot. Undefined when the base has moved meanwhile. */
async function round(project: Project, call: Call, request: Request): Promise<Revert | undefined> {
  const { phase_id, dry_run } = request;
  const remote = await Remote.of(project, call, await readProject(project, call));
  if (!dry_run) await remote?.talk(() => refresh(remote));
  const undoing = await preview(project, call, (tx) => workOut(tx, request));
  if (!undoing) return { phase_id, status: 'pending', reverted: [], files: [], already: true };
  const { ids, files, tree, tip, rules } = undoing;
  const reply = { phase_id, reverted: ids, files };
  if (dry_run) return { ...reply, status: 'completed', dry_run };

  const commit = await commitTree(project.checkout, tree, [tip], 'scratch', { unsigned: true });
  const checks = await checkRevert(project, call, rules, { commit, commands: rules.verify, phases: ids });

  const published = await (remote
    ? remote.talk(() => publishTo(remote, request, undoing))
    : transact(project, call, (tx) => land(tx, request, undoing)).then((landed) => landed.commit && landed));
  const next = call.word(
    advice`The phase can be started again. If it is no longer wanted, skip it with ${toolNamed('update_phase')}.`,
  );
  return published ? { ...reply, status: 'pending', checks, next, ...published } : undefined;
}

async function revert(project: Project, call: Call, request: Request): Promise<Revert> {
  const rounds = async (): Promise<Revert> => {
    for (let tries = 0; tries < MOST_ROUNDS; tries++) {
      const reply = await round(project, call, request);
      if (reply) return reply;
    }
    throw new Refusal('REPO_BUSY', 'The base keeps moving while the revert is checked.', advice`Wait, then ${AGAIN}.`);
  };
  const waiting = (): void => {
    if (isStopped({ project, call }))
      throw new Refusal('REPO_BUSY', 'The revert was stopped while other phases landed.', advice`To go on, ${AGAIN}.`);
  };
  return request.dry_run ? rounds() : project.landingSlot.hold(call.locks, rounds, { wait: Infinity, waiting });
}

export const revertPhase = defineOperation({
  name: 'revert_phase',
  description: 'Undo one landed phase by a new commit, through the checks. Later work stays.',
  destructive: true,
  idempotent: true,
  input,
  run: (request, project, call) =>
    patiently<Revert>(project, call, {
      key: `revert ${JSON.stringify(request)}`,
      async run(own, _heard, missed) {
        // A failure that nobody heard is told once, and not found again by another run of the checks.
        await missed;
        return revert(project, own, request);
      },
      meanwhile: (doing) => ({
        phase_id: request.phase_id,
        status: 'verifying',
        reverted: [],
        files: [],
        next: call.word(advice`${doing}. ${AGAIN}, the same way, for the result.`),
      }),
    }),
});
