// What an agent is told of work that came before: that of its phase's dependencies, and its own attempt's so far.
import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { openProblems } from '../../model/audit/record.js';
import { paragraphs, shortList } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { Ledger } from '../ledger/ledger.js';
import { searchLandings } from '../records/log-search.js';
import { baselineOf, changedFiles } from '../workspace/changed-files.js';
import { attemptCommits } from './end-attempt.js';
import { loggedRounds, notesText } from './review/rounds.js';

/** What a phase that came before has left. One that was finished without a landing has no files. */
type Dependency = Pick<Phase, 'name' | 'status'> &
  Partial<Pick<AttemptRecord, 'summary' | 'problems' | 'files' | 'files_total'>> & {
    phase_id: string;
    /** What the person who approved its work wrote with that. */
    review_note?: string;
  };

/** Commits come newest first. */
export type WorkSoFar = { commits: { commit: string; subject: string }[]; changed_files: readonly string[] };

export async function dependenciesOf(project: Project, view: View, phase: Phase): Promise<Dependency[]> {
  const needed = phase.depends_on.flatMap((id) => view.plan.byId.get(id) ?? []);
  const completed = needed.filter(({ status }) => status === 'completed').map(({ id }) => id);
  const landings = new Map(completed.map((id): [string, AttemptRecord[]] => [id, []]));
  for (const { record, owner } of searchLandings(project.layout, view, completed))
    if (record.type === 'attempt' && owner && !owner.archive) landings.get(owner.id)?.push(record);
  const reviews = loggedRounds(project, view, completed);
  const ledger = Ledger.of(project, view);
  const dependencies: Dependency[] = [];
  for (const { id, name, status, resolution } of needed) {
    const entry = await ledger.inForce(landings.get(id) ?? []);
    const { summary = resolution, files, files_total } = entry ?? {};
    const problems = entry && openProblems(entry);
    const rounds = (entry && reviews.get(id)?.landed.get(entry.id)) ?? [];
    const review_note = notesText(rounds.filter((round) => round.status === 'approved')) || undefined;
    dependencies.push({ phase_id: id, name, status, summary, problems, review_note, files, files_total });
  }
  return dependencies;
}

export async function workSoFar(project: Project, view: View, attempt: Attempt): Promise<WorkSoFar> {
  const [base, tip] = [await project.checkout.tipOf(attempt.base), await project.checkout.tipOf(attempt.branch)];
  const from = base && tip && (await baselineOf(project, attempt, base, tip));
  const commits = from ? await attemptCommits(project, attempt, { tip, baseTip: from }) : [];
  const changed_files = await changedFiles(project, view, attempt);
  return { commits: commits.map(({ commit, subject }) => ({ commit, subject })), changed_files };
}

export function dependenciesText(dependencies: readonly Dependency[] = []): string {
  const each = dependencies.map(({ phase_id, name, status, summary, problems, review_note, files = [] }) => [
    `${phase_id}: ${name} (${status})`,
    summary,
    problems && `Problems: ${problems}`,
    review_note && `Its reviewer approved it, and wrote:\n${review_note}`,
    files.length > 0 && `Files: ${shortList(files, 30)}`,
  ]);
  return paragraphs(...each.map((lines) => lines.filter(Boolean).join('\n')));
}

export function workText({ commits = [], changed_files = [] }: Partial<WorkSoFar>): string {
  const lines = commits.map(({ commit, subject }) => `${commit.slice(0, 12)} ${subject}`);
  return paragraphs(
    lines.length > 0 && `Commits, newest first:\n${shortList(lines, 30, '\n')}`,
    changed_files.length > 0 && `Changed files: ${shortList(changed_files, 100)}`,
  );
}
