import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { readLog } from '../../src/files/audit-log/log-file.js';
import { recordsOf, treeOf } from './picture.js';
import { Stage, uncommittedWork } from './stage.js';

/** What others can see. Refs are listed once, since a push that outlived its caller may still move them. */
function remoteOf(origin) {
  const rows = origin.git('for-each-ref', '--format=%(refname) %(objectname) %(contents:body)%00').split('\0');
  const picture = { branches: {}, claims: {} };
  for (const [, ref, commit, body] of rows.flatMap((row) => [...row.matchAll(/^\s*(\S+) (\S+) (.*)/gs)])) {
    // A record file is named for the moment of writing.
    const tree = treeOf(origin, commit).map((line) => line.replace(/.*\/audit\/pull-.*/, 'a record file'));
    if (ref === 'refs/heads/main') {
      const log = origin.git('ls-tree', commit, 'AGENTS.md') && origin.git('show', `${commit}:AGENTS.md`);
      const audit = recordsOf(log ? readLog(Buffer.from(`${log}\n`)).records : []);
      picture.base = { tree, audit, landings: origin.git('log', '--first-parent', '--format=%s', commit) };
    } else if (ref.startsWith('refs/heads/')) picture.branches[ref] = tree;
    else if (ref.includes('/questions/')) picture.questions = recordsOf(JSON.parse(body).lines);
    // A dead clone's turn stays until the next one takes it over.
    else if (!ref.includes('/turns/')) {
      const { stage, attempt, branch, changed } = JSON.parse(body);
      picture.claims[ref] = { stage, attempt, branch, changed, tree };
    }
  }
  return picture;
}

/** The part of a clone that tells whether its attempt is on. Its base may have caught up in either case. */
function attemptIn({ outcome: { head, refs, trees, worktrees, audit } }) {
  const branches = refs.filter((ref) => ref.startsWith('refs/heads/'));
  return { head, branches, worktrees, audit, saved: trees.filter(([ref]) => ref.includes('/attempts/')) };
}

/** A clone and its bare remote, which are put back together. */
export class TeamStage extends Stage {
  get origin() {
    return this.repo.at('../origin.git');
  }

  get folders() {
    return [...super.folders, this.origin.root];
  }

  async picture() {
    const { outcome, ...rest } = await super.picture();
    // What is held back is named by its hash.
    const unnamed = (ref) => ref.replace(/(?<=\/held-back\/).*/, '');
    const [refs, trees] = [outcome.refs.map(unnamed), outcome.trees.map(([ref, tree]) => [unnamed(ref), tree])];
    return { ...rest, outcome: { ...outcome, refs, trees, remote: remoteOf(this.origin) } };
  }

  /** The clone and the remote each change all at once, but not at the same moment, and a read does not join them. */
  async expectAllOrNothing() {
    const { before, after, scenario } = this;
    const found = await this.picture();
    const [remote, done] = [found.outcome.remote, after.outcome.remote];
    expect([before.outcome.remote.base, done.base]).toContainEqual(remote.base);
    expect([attemptIn(before), attemptIn(after)]).toContainEqual(attemptIn(found));
    expect(found.workspace.plan).toContain('# typed by hand');
    expect(found.workspace.files['.env']).toBe(before.workspace.files['.env']);

    // A revert or a rewind has no branch, and ends with its line in the log.
    const ended = ['revert_phase', 'rewind'].includes(scenario.call[0])
      ? found.outcome.audit.length > before.outcome.audit.length
      : attemptIn(found).branches.length < attemptIn(before).branches.length;
    if (ended) expect(found.workspace.files).toEqual(after.workspace.files);
    else expect(found.workspace.files).toMatchObject(uncommittedWork(before.workspace.files));
    // A failure is saved here first. Other work leaves this clone only once the remote has it.
    if (ended && scenario.call[0] !== 'fail_phase') expect(remote).toEqual(done);
  }

  expectSound() {
    super.expectSound();
    const tip = this.origin.git('rev-parse', 'main');
    if (tip === this.audited) return;
    const fresh = this.repo.at('../fresh');
    rmSync(fresh.root, { recursive: true, force: true });
    this.repo.git('clone', '-q', this.origin.root, fresh.root);
    expect(fresh.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
    this.audited = tip;
  }
}
