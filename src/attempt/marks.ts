import { join, posix } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { ChangedScript } from '../formats/check-scripts.js';
import { changedScripts, scriptsIn } from '../formats/check-scripts.js';
import type { Checkout } from '../git/checkout.js';
import { type FileChange, fileAt, mergeBase } from '../git/commits.js';
import { gatesOf, protectedAmong } from '../plan/gates.js';
import { some } from '../plan/names.js';
import { inScope } from '../plan/scope.js';
import type { Submission } from './review.js';

type Mark = { path: string; text: string };
type Workspace = Submission & { checkout: Checkout };
/** Git's letter for each file of the work, by its path in the project. */
type Kinds = ReadonlyMap<string, string>;

const VERBS: Record<string, string> = { A: 'added', D: 'deleted' };
const TEST_NAME = /(?:[._-](?:test|spec)|^test[_-].*|[a-z]Tests?|^tests?)\.\w+$/;
const IN_TEST_FOLDER =
  /(?:^|\/)(?:tests?|__tests__|spec|e2e)\/.*\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|exs|dart|c|cc|cpp|sh|bats)$/;

/** Of the `changed` files in a workspace, those that its checks run. `since` gives the commit that they differ from. */
export function scriptsAmong(
  { layout }: Project,
  { rules, phase, checkout }: Workspace,
  changed: Iterable<string>,
  since: () => Promise<string>,
): Promise<ChangedScript[]> {
  return changedScripts(gatesOf(rules, phase).verify, {
    changed: new Set(changed),
    before: async (path) => fileAt(checkout, await since(), posix.join(layout.prefix, path)),
    after: scriptsIn(join(checkout.top, layout.prefix)),
  });
}

async function scriptMarks(
  project: Project,
  work: Workspace,
  kinds: Kinds,
  isTest: (path: string) => boolean,
): Promise<Mark[]> {
  const scripts = await scriptsAmong(project, work, kinds.keys(), () =>
    mergeBase(work.checkout, work.baseTip, work.head),
  );
  return scripts.flatMap(({ path, script }) => {
    const kind = kinds.get(path) ?? '';
    // Writing the test that a check names is the work itself.
    if (kind === 'A' && isTest(path)) return [];
    const what = script === undefined ? `${VERBS[kind] ?? 'changed'} ${path}` : `changed "${script}" in ${path}`;
    return { path, text: `${what}, which verify runs` };
  });
}

/** A test that turns up under its name in another folder was moved. */
function deletedTests(kinds: Kinds, isTest: (path: string) => boolean): Mark[] {
  const tests = (wanted: string): string[] =>
    [...kinds].flatMap(([path, kind]) => (kind === wanted && isTest(path) ? path : []));
  const added = new Set(tests('A').map((path) => posix.basename(path)));
  return tests('D')
    .filter((path) => !added.has(posix.basename(path)))
    .map((path) => ({ path, text: `deleted the test ${path}` }));
}

/** How the work changed what judges it. Where `protect` does not bring that before a person, it is warned of. */
export async function marksOn(
  project: Project,
  call: Call,
  work: Workspace,
  changes: readonly FileChange[],
): Promise<string[]> {
  const { rules, phase } = work;
  const kinds = new Map(changes.map(({ path, kind }) => [project.layout.fromTop(path), kind]));
  const { prove = [] } = gatesOf(rules, phase);
  const isTest = (path: string): boolean =>
    TEST_NAME.test(posix.basename(path)) || IN_TEST_FOLDER.test(path) || inScope(prove, path);
  const marks = [...(await scriptMarks(project, work, kinds, isTest)), ...deletedTests(kinds, isTest)];
  const unguarded = marks.filter(({ path }) => protectedAmong(rules.protect, [path]).length === 0);
  if (unguarded.length > 0)
    call.warn(
      `Phase "${phase.id}" ${some(
        unguarded.map(({ text }) => text),
        8,
        '; ',
      )}. Its audit entry says so. To have a person review such changes, list the files under protect in SPEC.md.`,
    );
  return marks.map(({ text }) => text);
}
