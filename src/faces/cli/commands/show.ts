import { isDeepStrictEqual } from 'node:util';
import { Option } from 'commander';
import type { Reply } from '../../../core/operation.js';
import { getPhase } from '../../../features/phases/get-phase.js';
import { graph } from '../../../features/plans/graph.js';
import { diff, type PhaseDiff } from '../../../features/reviews/diff.js';
import { commandFor, counted, paragraphs } from '../../../model/names.js';
import { filesOfPatch } from '../../../model/patch.js';
import type { CliCommand } from '../command.js';
import { bold, type Cell, colour, lines, oneLine, plain, section, table } from '../terminal/output.js';
import { fieldLines, renderPhase, reviewLines, statusCell } from '../views/phase.js';

export function addCommands({ add }: CliCommand): void {
  add('show <id>', 'Show one phase in full, with its attempts.')
    .examples('show api')
    .does((cli, phase_id) => cli.run(getPhase, { phase_id }, renderPhase));
  add('diff <id>', "Show a phase's work as a patch.")
    .description('Show the work of a running, parked, failed or landed phase, or the plan for one that has not begun.')
    .examples('diff api')
    .does((cli, phase_id) => cli.run(diff, { phase_id }, renderDiff));
  add('graph', 'Show dependencies, waves and the critical path.')
    .choice('--format <format>', 'how to draw it', ['text', 'mermaid'], 'text')
    .addOption(new Option('--mermaid', 'short for --format mermaid').implies({ format: 'mermaid' }))
    .examples('graph', 'graph --mermaid > plan.mmd')
    .does((cli) => cli.run(graph, { format: cli.flags.format }, renderGraph));
}

/** Colour codes go; any other control is shown as a sign, since a reviewer must see all the text that it could hide. */
function visible(line: string): string {
  const sign = (mark: string): string => {
    const code = mark.charCodeAt(0);
    return code < 32 ? String.fromCharCode(0x2400 + code) : `<U+${code.toString(16).padStart(4, '0')}>`;
  };
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  return line.replace(/\x1b\[[\d;]*[A-Za-z]|\r$/g, '').replace(/(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, sign);
}

function colouredPatch(patch: string): string {
  let inHunk = false;
  const paint = (line: string): string => {
    if (line.startsWith('diff ')) inHunk = false;
    if (line.startsWith('@@')) inHunk = true;
    if (!inHunk) return colour.bold(line);
    if (line.startsWith('@@')) return colour.cyan(line);
    if (line.startsWith('+')) return colour.green(line);
    return line.startsWith('-') ? colour.red(line) : line;
  };
  return patch === '' ? '' : patch.replace(/\n$/, '').split('\n').map(visible).map(paint).join('\n');
}

function sinceReview({ commit, diff, control_files }: NonNullable<PhaseDiff['since_review']>): string {
  const files = filesOfPatch(diff).map(({ path, added, removed }) => `${oneLine(path)} +${added} -${removed}`);
  return section(`Changed since the review of ${commit.slice(0, 12)}`, lines(files, control_files) || 'Nothing');
}

function renderDiff(work: PhaseDiff): string {
  const { phase_id, phase, seen, commit, files, reviews, review_reason, since_review, taken_off } = work;
  const { diff, control_diff, uncommitted } = work;
  const id = bold(phase_id);
  const approve = oneLine(commandFor(`approve --seen ${seen.slice(0, 12)}`, phase_id));
  if (!commit && phase) {
    return paragraphs(
      `${id}  ${oneLine(phase.name)}  ${colour.dim('(no work to show)')}\n${fieldLines(phase)}`.trimEnd(),
      section('Brief', plain(phase.brief ?? '')),
      phase.status !== 'completed' && `To approve exactly this: ${approve}`,
    );
  }
  return paragraphs(
    `${id} at ${commit?.slice(0, 12)}, ${counted(files.length, 'file')} changed`,
    taken_off && colour.yellow(`This work was ${taken_off}, and is not on the base.`),
    reviewLines(reviews),
    since_review && sinceReview(since_review),
    colouredPatch(diff),
    control_diff && `${colour.yellow('These changes will land too:')}\n${colouredPatch(control_diff)}`,
    uncommitted && `${colour.yellow('Not committed yet, so no review covers it:')}\n${colouredPatch(uncommitted)}`,
    review_reason && `It needs a review: ${oneLine(review_reason)}.\nTo approve exactly this: ${approve}`,
  );
}

function chain(title: string, ids: readonly string[]): string {
  return `${colour.bold(title)} (${counted(ids.length, 'phase')}): ${ids.map(oneLine).join(' → ')}`;
}

function renderGraph({ phases, waves, critical_path, remaining_path, mermaid }: Reply<typeof graph>): string {
  if (mermaid) return mermaid;
  if (phases.length === 0) return 'The plan has no phases. Add one: phaseline add ID NAME';
  const byId = new Map(phases.map((phase) => [phase.id, phase]));
  const critical = new Set(critical_path);
  const rows = waves.flatMap((ids, wave) =>
    ids
      .flatMap((id) => byId.get(id) ?? [])
      .map(({ id, name, status, locked, parallel, depends_on }, at): Cell[] => [
        { text: at === 0 ? `Wave ${wave + 1}` : '', paint: colour.bold },
        statusCell(status, locked),
        { text: `${critical.has(id) ? '*' : ' '} ${oneLine(id)}`, paint: critical.has(id) ? colour.bold : String },
        oneLine(name),
        { text: parallel ? 'parallel' : '', paint: colour.dim },
        { text: depends_on.length > 0 ? oneLine(`← ${depends_on.join(', ')}`) : '', paint: colour.dim },
      ]),
  );
  const paths = [chain('* Critical path', critical_path)];
  if (remaining_path.length > 0 && !isDeepStrictEqual(remaining_path, critical_path))
    paths.push(chain('  Longest left', remaining_path));
  return [...table(rows, [3, 5]), '', ...paths].join('\n');
}
