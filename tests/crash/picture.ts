import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readLog } from '../../src/files/audit-log/log-file.js';

/** Every file under a folder with its text, but for Git's own. */
export function filesIn(folder, prefix = '') {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== '.git');
  return Object.assign(
    {},
    ...entries.map((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesIn(path, `${prefix}${entry.name}/`);
      return {
        [prefix + entry.name]: entry.isSymbolicLink() ? `-> ${readlinkSync(path)}` : readFileSync(path, 'utf8'),
      };
    }),
  );
}

/** The audit log without what differs from run to run. */
export function auditOf(repo) {
  return recordsOf(repo.has('AGENTS.md') ? readLog(readFileSync(repo.path('AGENTS.md'))).records : []);
}

export function recordsOf(records) {
  return records.map(({ phase, outcome, action, attempt, note }) =>
    [phase, outcome ?? action, attempt ?? note?.replace(/^\w+:\w+$/, 'a seal')].join(' '),
  );
}

/** Locks, drafts, scratch files and intents in the Git directory. */
export function litterIn(repo) {
  const names = readdirSync(repo.path('.git'), { recursive: true });
  return names.filter((name) => /\.(lock|draft)$|^phaseline\/(tmp\/|intent)|\.\d+-\d+-[0-9a-f]{8}$/.test(name));
}

export function treeOf(repo, ref) {
  return repo
    .git('ls-tree', '-r', ref)
    .split('\n')
    .filter((line) => !line.endsWith('AGENTS.md'));
}

function turnsOf(repo) {
  const folder = repo.path('.git/phaseline/history');
  const text = existsSync(folder) ? Object.values(filesIn(folder)).join('\n') : '';
  return new Set(text.match(/"turnId":"[^"]+"/g)).size;
}

/**
 * The repository in a form that two runs can be compared by. `outcome` is what changes all at once or not at all;
 * `workspace` may also be found with the work committed or the base merged in.
 */
export function pictureOf(repo, state) {
  // Copies of a remote's refs say only when it was last fetched, and a replaced branch is named by its hash.
  const isOwn = (ref) => !/^refs\/(remotes|phaseline\/(remote|replaced))\//.test(ref);
  const refs = repo.git('for-each-ref', '--format=%(refname)').split('\n').filter(isOwn);
  const { 'AGENTS.md': _log, 'PLAN.md': _plan, ...files } = filesIn(repo.root);
  const worktree = repo.at(`.phaseline/worktrees/${repo.has('.phaseline/worktrees/slot-1') ? 'slot-1' : 'a'}`);
  const trees = (wanted) => refs.filter(wanted).map((ref) => [ref, treeOf(repo, ref)]);
  // The clean checkout is a cache, which a call may or may not have got to.
  const isOfPhase = (name) => !name.startsWith('project-');
  const isBranch = (ref) => ref.startsWith('refs/heads/feature/');
  for (const name of Object.keys(files)) if (name.endsWith('/AGENTS.md')) delete files[name];
  // A start that is undone may already have moved the stale folder to the trash.
  const stale = Object.keys(files).filter((name) => /^\.phaseline\/(worktrees|trash)\/.*stale\.txt$/.test(name));
  const staleTexts = stale.map((name) => files[name]);
  // So may half a checkout, which recovery cannot tell from the rest of a stale folder that was being copied.
  const halfCheckout = Object.keys(files).filter((name) => name.includes('/stale-folder.2/'));
  for (const name of [...stale, ...halfCheckout]) delete files[name];
  return {
    outcome: {
      head: repo.read('.git/HEAD').replace(repo.git('rev-parse', 'main'), 'detached at main'),
      refs,
      landings: repo.git('log', '--first-parent', '--format=%s', 'main'),
      trees: trees((ref) => !isBranch(ref)),
      phases: state.phases.map(({ id, status }) => `${id} ${status}`),
      running: state.running.length,
      worktrees: repo.has('.git/worktrees') ? readdirSync(repo.path('.git/worktrees')).filter(isOfPhase) : [],
      audit: auditOf(repo),
    },
    workspace: {
      plan: repo.read('PLAN.md'),
      files,
      staleTexts,
      branches: trees(isBranch),
      status: [repo, worktree, repo.at('hotfix')].map(
        (place) => place.has('.git') && place.git('--no-optional-locks', 'status', '-suall'),
      ),
    },
    turns: turnsOf(repo),
  };
}
