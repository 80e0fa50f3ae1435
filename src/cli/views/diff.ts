import { filesOfPatch } from '../../formats/patch.js';
import type { PhaseDiff } from '../../operations/review/diff.js';
import { counted, paragraphs } from '../../plan/names.js';
import { commandFor } from '../../plan/shell-words.js';
import { section } from '../columns.js';
import { colour, oneLine, plain } from '../terminal.js';
import { fieldLines } from './show.js';
import { reviewLines } from './talk.js';

/** Colour codes go; any other control is shown as a sign, since a reviewer must see all the text that it could hide. */
function visible(line: string): string {
  return (
    line
      // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
      .replace(/\x1b\[[\d;]*[A-Za-z]|\r$/g, '')
      .replace(/(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (mark) => {
        const code = mark.charCodeAt(0);
        return code < 32 ? String.fromCharCode(0x2400 + code) : `<U+${code.toString(16).padStart(4, '0')}>`;
      })
  );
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

export function renderDiff({
  phase_id,
  seen,
  commit,
  review_reason,
  files,
  diff,
  control_diff,
  reviews,
  since_review,
  taken_off,
  uncommitted,
  phase,
}: PhaseDiff): string {
  const id = colour.bold(oneLine(phase_id));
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
    since_review &&
      section(
        `Changed since the review of ${since_review.commit.slice(0, 12)}`,
        filesOfPatch(since_review.diff)
          .map(({ path, added, removed }) => `${oneLine(path)} +${added} -${removed}`)
          .concat(since_review.control_files)
          .join('\n') || 'Nothing',
      ),
    colouredPatch(diff),
    control_diff && `${colour.yellow('These changes will land too:')}\n${colouredPatch(control_diff)}`,
    uncommitted && `${colour.yellow('Not committed yet, so no review covers it:')}\n${colouredPatch(uncommitted)}`,
    review_reason && `It needs a review: ${oneLine(review_reason)}.\nTo approve exactly this: ${approve}`,
  );
}
