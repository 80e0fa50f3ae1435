// Walks of the history: which commits, what they say, and what they change.
import type { Checkout } from './checkout.js';
import { except, literal } from './pathspec.js';

/** Which commits a walk lists, newest first unless it says otherwise. */
interface Walk {
  /** Tips, `^excluded` commits and ranges. */
  revisions: readonly string[];
  /** Only commits that change one of these. */
  paths?: readonly string[];
  /** Only merges, or no merges. */
  merges?: boolean;
  /** Only commits whose message has, or lacks, a text or an extended regular expression. */
  mentioning?: string | RegExp;
  notMentioning?: string | RegExp;
  firstParent?: boolean;
  /** Also the side of a merge that left the `paths` as they were. */
  fullHistory?: boolean;
  /** No parent before its children, whatever their dates. */
  topoOrder?: boolean;
  oldestFirst?: boolean;
}

export interface Commit {
  commit: string;
  parents: string[];
  author: string;
  /** In seconds. */
  authoredAt: number;
  committedAt: number;
  subject: string;
  message: string;
  /** The value of the trailer that was asked for, or ''. */
  trailer: string;
}

/** By hash. `committedAt` is in seconds. */
type CommitGraph = ReadonlyMap<string, Pick<Commit, 'parents' | 'committedAt'>>;

export const isFullHash = (text = ''): boolean => /^[0-9a-f]{40,64}$/.test(text);

const LOG = ['log', '--no-show-signature', '--encoding=UTF-8'];

function argumentsOf({ revisions, paths = [], merges, mentioning, notMentioning, ...walk }: Walk): string[] {
  const pattern = mentioning ?? notMentioning;
  const options = [
    merges !== undefined && (merges ? '--merges' : '--no-merges'),
    pattern && (typeof pattern === 'string' ? '--fixed-strings' : '--extended-regexp'),
    pattern && `--grep=${typeof pattern === 'string' ? pattern : pattern.source}`,
    notMentioning && '--invert-grep',
    walk.firstParent && '--first-parent',
    walk.fullHistory && '--full-history',
    walk.topoOrder && '--topo-order',
    walk.oldestFirst && '--reverse',
  ];
  return [...options.flatMap((option) => option || []), ...revisions, '--', ...paths.map(literal)];
}

export function listCommits(checkout: Checkout, walk: Walk): Promise<string[]> {
  return checkout.list(['rev-list', ...argumentsOf(walk)]);
}

/** The commits of a range, merges left out, oldest first. */
export function commitsIn(checkout: Checkout, ...revisions: string[]): Promise<string[]> {
  return listCommits(checkout, { revisions, merges: false, topoOrder: true, oldestFirst: true });
}

export function readCommits(checkout: Checkout, walk: Walk, trailerKey?: string): Promise<Commit[]> {
  return parseLog(checkout, argumentsOf(walk), { trailerKey });
}

/** Those of the hashes that are commits in this clone. */
export async function commitsNamed(checkout: Checkout, hashes: readonly string[]): Promise<Commit[]> {
  const args = ['--ignore-missing', '--no-walk=unsorted', '--stdin', '--'];
  return hashes.length > 0 ? parseLog(checkout, args, { input: `${hashes.join('\n')}\n` }) : [];
}

async function parseLog(
  checkout: Checkout,
  args: readonly string[],
  { trailerKey, input }: { trailerKey?: string; input?: string },
): Promise<Commit[]> {
  const value = trailerKey ? `%(trailers:key=${trailerKey},valueonly,unfold,separator=%x20)` : '';
  const format = `--format=%H%n%P%n%aN%n%at%n%ct%n%s%n${value}%n%B`;
  return (await checkout.list([...LOG, '-z', format, ...args], { input })).map((record) => {
    const [commit = '', parents, author = '', authored, committed, subject = '', trailer = '', ...lines] =
      record.split('\n');
    const times = { authoredAt: Number(authored), committedAt: Number(committed) };
    const message = lines.join('\n');
    return { commit, parents: parents ? parents.split(' ') : [], author, ...times, subject, message, trailer };
  });
}

export async function commitGraph(checkout: Checkout, tip: string): Promise<CommitGraph> {
  const lines = await checkout.list(['rev-list', '--timestamp', '--parents', tip, '--']);
  const rows = lines.map((line) => line.trim().split(' '));
  return new Map(rows.map(([time, commit = '', ...parents]) => [commit, { parents, committedAt: Number(time) }]));
}

/** Whether `commit` can hold the whole of the branch that ended in `head`: it is a merge, or a squash and no rebase. */
export async function isMergeOrSquashOf(
  checkout: Checkout,
  { commit, parents }: Commit,
  head: string | undefined,
): Promise<boolean> {
  if (parents.length > 1) return true;
  const range = `${commit}^1...${head}`;
  const marked = await checkout.ask(['rev-list', '--cherry-mark', '--right-only', '--end-of-options', range, '--']);
  return head !== commit && marked?.includes('=') === false;
}

/** Each commit with the `paths` that it changed, or `added`. A merge has some only in a walk of first parents. */
export async function pathsByCommit(
  checkout: Checkout,
  walk: Walk,
  which: 'changed' | 'added' = 'changed',
): Promise<{ commit: string; parents: string[]; paths: string[] }[]> {
  const options = ['--no-follow', '--no-renames', '--name-only', '-z', '--format=%x00%H %P'];
  if (walk.firstParent) options.push('-m');
  if (which === 'added') options.push('--diff-filter=A');
  const records = `\0${await checkout.git([...LOG, ...options, ...argumentsOf(walk)])}`.split('\0\0').slice(1);
  return records.map((record) => {
    const [header = '', ...paths] = record.replace('\0\n', '\0').split('\0').filter(Boolean);
    const [commit = '', ...parents] = header.trim().split(' ');
    return { commit, parents, paths };
  });
}

/** Each commit as a line `commit HASH`, then the lines that it added and removed, even in a binary file. */
export function readPatches(checkout: Checkout, walk: Walk): Promise<string> {
  const plain = ['--no-ext-diff', '--no-color', '--no-relative', '--text', '--no-renames'];
  return checkout.git([...LOG, '--root', '-U0', ...plain, '--format=commit %H', ...argumentsOf(walk)]);
}

/** The oldest commit that added the text to one of the `paths`. */
export async function commitAdding(checkout: Checkout, walk: Walk, text: string): Promise<string | undefined> {
  return (await checkout.list([...LOG, '--format=%H', `-S${text}`, ...argumentsOf(walk)])).at(-1);
}

/** Each version of a regular file that the commits of a range wrote, a merge's own too. `kind` is A or M. */
export async function versionsIn(
  checkout: Checkout,
  range: string,
): Promise<{ path: string; kind: string; blob: string }[]> {
  const options = ['--raw', '-z', '--no-abbrev', '--no-renames', '--no-relative', '--format='];
  const log = await checkout.git([...LOG, ...options, '-c', '--diff-filter=AMT', range, '--']);
  const versions = log.matchAll(/:(?:\d{6} )+100\d{3} (?:\w{40,} )+(\w{40,}) ([AMT]+)\0([^\0]+)/g);
  return Array.from(versions, ([, blob = '', kinds = '', path = '']) => ({
    path,
    kind: /^A+$/.test(kinds) ? 'A' : 'M',
    blob,
  }));
}

/**
 * The commits up to `tips` that change something besides the paths `without`, each as its hash and its subject. A merge
 * counts if it has lines of its own. What the commits `known` have is left out, as is what refs that match `glob` have.
 */
export async function commitsChanging(
  checkout: Checkout,
  tips: readonly string[],
  { known, glob, without }: { known: readonly string[]; glob: string; without: readonly string[] },
): Promise<string[]> {
  const walk = ['--full-history', ...tips, '--not', ...known, `--glob=${glob}`, '--', ...except(without)];
  const patches = ['--cc', '--no-color', '--no-ext-diff', '--no-textconv'];
  const [plain, merges] = await Promise.all([
    checkout.list(['rev-list', '--no-merges', '--no-commit-header', '--format=%H %s', ...walk]),
    checkout.git([...LOG, '--merges', ...patches, '--format=%x00%H %s', ...walk]),
  ]);
  const withLines = merges.split('\0').filter((merge) => /^(?:@@@|Binary files)/m.test(merge));
  return [...plain, ...withLines.map((merge) => merge.replace(/\n.*/s, ''))];
}

/** The commits of `tip` that none of the `others` has. */
export function commitsOnlyOf(checkout: Checkout, tip: string, others: readonly string[]): Promise<string[]> {
  const input = [tip, ...others.map((other) => `^${other}`), ''].join('\n');
  return checkout.list(['rev-list', '--ignore-missing', '--stdin'], { input });
}

/** The commits of a range whose message has the text, newest first. */
export function commitsMentioning(checkout: Checkout, range: string, text: string): Promise<Commit[]> {
  return readCommits(checkout, { revisions: [range], mentioning: text });
}

// Commits that `git revert` made, as their messages tell.

/** Behind a revert of a revert, `target` is the first commit and `isUndo` is false. */
export type GitRevert = Commit & { target: Commit; isUndo: boolean };

const MARK = 'This reverts commit ';

/** The reverts up to `tip` and after `seen`, oldest first. `seen` may have left the clone. */
export function revertsIn(checkout: Checkout, tip: string, seen: string | undefined): Promise<Commit[]> {
  const revisions = isFullHash(seen) ? ['--ignore-missing', tip, `^${seen}`] : [tip];
  return readCommits(checkout, { revisions, mentioning: MARK, merges: false, topoOrder: true, oldestFirst: true });
}

/** What a commit reverts. A squash may tell of several, and a line that is quoted is someone else's words. */
export async function undoneBy(checkout: Checkout, revert: Commit): Promise<GitRevert[]> {
  const lines = revert.message.matchAll(new RegExp(`^\\s*${MARK}([0-9a-f]{7,64})\\b`, 'gm'));
  const hashes = Array.from(lines, ([, hash = '']) => hash);
  const found: GitRevert[] = [];
  for (const target of await commitsNamed(checkout, hashes)) {
    const behind = await undoneBy(checkout, target);
    found.push(...behind.map((each) => ({ ...revert, target: each.target, isUndo: !each.isUndo })));
    if (behind.length === 0 && target.parents.length > 0) found.push({ ...revert, target, isUndo: true });
  }
  return found;
}
