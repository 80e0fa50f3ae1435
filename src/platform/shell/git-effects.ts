/** What a Git command does to branches, judged from its words. `HEAD` is the current branch, and `*` every one. */
interface BranchEffect {
  /** The branches that it moves or deletes, here or on a remote. */
  moves?: string[];
  /** The word after `reset`: it moves nothing if that is a path, or where the branch already is. */
  unlessAt?: string;
  /** It brings in a commit's changes, and leaves them uncommitted. */
  stages?: boolean;
  /** What it checks out. */
  enters?: string;
  /** Whether that may be a path too. */
  orPath?: boolean;
}

interface Words {
  /** Whether an option is given. A single letter is also found among others, as in `-fd`. */
  has(...options: string[]): boolean;
  operands: string[];
  /** What follows `--`. */
  paths: string[];
}

const TAKES_VALUE = /^(?:-[osX]|--onto|--exec|--strategy(?:-option)?|--push-option|--repo|--depth|--reason)$/;

function wordsOf(args: readonly string[]): Words {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const own = args.slice(0, end);
  const letters = own.filter((word) => /^-[a-zA-Z]+$/.test(word)).flatMap((word) => [...word.slice(1)]);
  const given = new Set([...own, ...letters.map((letter) => `-${letter}`)]);
  return {
    has: (...options) => options.some((option) => given.has(option)),
    operands: own.filter((word, at) => !/^-./.test(word) && !TAKES_VALUE.test(own[at - 1] ?? '')),
    paths: args.slice(end + 1),
  };
}

const CURRENT = /^(?:@|\$\(git (?:branch --show-current|(?:rev-parse --abbrev-ref|symbolic-ref --short) HEAD)\))$/;
const branchIn = (ref: string): string => ref.replace(/^\+?(?:(?:refs\/)?heads\/)?/, '').replace(CURRENT, 'HEAD');
const targetOf = (refspec: string): string => branchIn(refspec.slice(refspec.indexOf(':') + 1));
const fetchedInto = ({ operands: [, ...refspecs] }: Words): string[] =>
  refspecs.filter((word) => word.includes(':')).map(targetOf);

function committing(...onlyStaging: string[]): (words: Words) => BranchEffect {
  return ({ has }) => {
    if (has('--abort', '--quit', '--dry-run', '--show-current-patch')) return {};
    return has(...onlyStaging) ? { stages: true } : { moves: ['HEAD'] };
  };
}

function entering({ has, operands, paths }: Words): BranchEffect {
  const [name = ''] = operands;
  if (has('-B', '-C', '--force-create')) return { moves: [name], enters: name };
  if (has('--detach', '-d')) return { enters: '' };
  if (branchIn(name) === 'HEAD') return {};
  if (has('-b', '-c', '--create', '--orphan')) return { enters: name };
  return operands.length === 1 && paths.length === 0 && !has('-p', '--patch') ? { enters: name, orPath: true } : {};
}

const COMMANDS: Record<string, (words: Words) => BranchEffect> = {
  commit: committing(),
  merge: committing('--squash'),
  am: committing(),
  'cherry-pick': committing('-n', '--no-commit'),
  revert: committing('-n', '--no-commit'),
  'filter-branch': committing(),
  checkout: entering,
  switch: entering,
  pull: (words) => (words.has('--dry-run') ? {} : { moves: ['HEAD', ...fetchedInto(words)] }),
  fetch: (words) => (words.has('--dry-run') ? {} : { moves: fetchedInto(words) }),
  rebase: ({ has, operands: [, branch] }) =>
    has('--abort', '--quit', '--show-current-patch') ? {} : { moves: [branch ?? 'HEAD'], enters: branch },
  reset: ({ has, operands, paths }) =>
    operands.length === 1 && paths.length === 0 && !has('-p', '--patch')
      ? { moves: ['HEAD'], unlessAt: operands[0] }
      : {},
  branch({ has, operands }) {
    if (has('-d', '-D', '--delete')) return has('-r', '--remotes') ? {} : { moves: operands };
    if (has('-m', '-M', '--move')) return { moves: operands.length === 1 ? ['HEAD', ...operands] : operands };
    if (has('-c', '-C', '--copy')) return { moves: operands.slice(-1) };
    return has('-f', '--force') ? { moves: operands.slice(0, 1) } : {};
  },
  'update-ref'({ operands }) {
    const ref = operands.find((word) => /^(?:HEAD$|refs\/)/.test(word));
    return { moves: ref ? [branchIn(ref)] : [] };
  },
  push({ has, operands: [, ...refspecs] }) {
    if (has('-n', '--dry-run')) return {};
    if (has('--all', '--branches', '--mirror')) return { moves: ['*'] };
    return { moves: refspecs.length > 0 || has('--tags') ? refspecs.map(targetOf) : ['HEAD'] };
  },
};

/** Common commands that move no branch. They spare a look for an alias. */
const HARMLESS =
  /^(?:status|diff|log|show|add|rm|mv|grep|blame|stash|restore|tag|config|remote|worktree|ls-.*|rev-.*|)$/;

/** Undefined for a command that is not known, and so may be an alias. */
export function effectOf([command = '', ...args]: readonly string[]): BranchEffect | undefined {
  const words = wordsOf(args);
  if (HARMLESS.test(command) || args.includes('--help') || args.includes('-h')) return {};
  return Object.hasOwn(COMMANDS, command) ? COMMANDS[command]?.(words) : undefined;
}
