import { posix } from 'node:path';
import type { Project } from '../../../core/project.js';
import { batched, lazy, without } from '../../../model/collections.js';
import { digest } from '../../../model/names.js';
import { inScope } from '../../../model/scope/scope.js';
import { roughText } from '../../../model/text/encoding.js';
import type { FileChange } from '../../../platform/git/commits.js';
import { blobsAt, pathsAt } from '../../../platform/git/objects.js';
import { hasTestName, isInTestFolder, isProductSource, isSample } from '../../../toolchains/folder.js';
import { isCode, TOOLCHAINS, toolchainOf } from '../../../toolchains/toolchains.js';
import { type ChangedProject, CheckScripts, LARGEST_SCRIPT } from '../../workspace/check-scripts.js';
import { holdsTests, testChanges } from './test-changes.js';

/** One way in which work changes what judges it. An `isExpected` one is only noted, and needs no review. */
export type CheckChange = { path: string; text: string; isExpected?: boolean };

/** Work between two commits or trees, and the checks that it is held to. */
interface CheckedWork {
  /** Only asked for when a file has to be read as it was. */
  from(): Promise<string>;
  to: string;
  changes: readonly FileChange[];
  /** The project's checks, and those of the phase alone. */
  verify: readonly string[];
  own?: readonly string[];
  prove?: readonly string[];
  /** It moves whole phases, whose tests come and go with their code. */
  movesPhases?: boolean;
}

const VERBS: Record<string, string> = { A: 'added', D: 'deleted' };

/** Reads a commit's files by the project's paths. Those that are asked for at once cost one process. */
function readerAt({ checkout, layout }: Project, commit: () => Promise<string>): ChangedProject['after'] {
  const texts = new Map<string, Promise<string | undefined>>();
  const blobOf = batched(async (paths: string[]) => blobsAt(checkout, await commit(), paths));
  const read = async (inGit: string): Promise<string | undefined> => {
    const bytes = /^\.\.|^\/|\n/.test(inGit) ? undefined : await blobOf(inGit);
    return bytes && roughText(bytes.subarray(0, LARGEST_SCRIPT));
  };
  return (path) => {
    const text = texts.get(path) ?? read(posix.join(layout.prefix, path));
    texts.set(path, text);
    return text;
  };
}

class Comparison implements ChangedProject {
  readonly changed: ReadonlyMap<string, string>;
  readonly before: ChangedProject['before'];
  readonly after: ChangedProject['after'];
  private readonly from = lazy(() => this.work.from());

  constructor(
    private readonly project: Project,
    private readonly work: CheckedWork,
  ) {
    const isControl = project.layout.controlTest();
    const code = work.changes.filter(({ path, submodule }) => !isControl(path) && !submodule);
    this.changed = new Map(code.map(({ path, kind }) => [project.layout.fromTop(path), kind]));
    this.before = readerAt(project, this.from);
    this.after = readerAt(project, async () => work.to);
  }

  isTestFile(path: string): boolean {
    const isByPlace = isInTestFolder(path) && !isSample(path) && !toolchainOf(path)?.tests?.scaffolding?.test(path);
    return (isCode(path) && (hasTestName(path) || isByPlace)) || inScope(this.work.prove ?? [], path);
  }

  private mayHoldTests(path: string): boolean {
    return this.isTestFile(path) || toolchainOf(path)?.tests?.inline === true;
  }

  private readonly testsBefore = lazy(async () => {
    const paths = await pathsAt(this.project.checkout, await this.from());
    return paths.map(this.project.layout.fromTop).filter((path) => this.mayHoldTests(path));
  });

  /** A check may run the product itself, or a file of tests, and to change those is the work. */
  private async isOnlyRun({ path, part, isNew, isShell }: CheckScripts['found'][number]): Promise<boolean> {
    if (part !== undefined) return false;
    if (!this.isTestFile(path)) return isProductSource(path);
    return isNew || (!isShell && holdsTests(path, await this.before(path)));
  }

  async inScripts(): Promise<CheckChange[]> {
    const { verify, own = [] } = this.work;
    const changes: CheckChange[] = [];
    for (const commands of [verify, without(own, verify)]) {
      for (const script of (await CheckScripts.of(commands, this)).found) {
        const { path, part, isNew } = script;
        const verb = isNew ? 'added' : (VERBS[part ? '' : (this.changed.get(path) ?? '')] ?? 'changed');
        const text = `${verb} ${part ? `"${part}" in ` : ''}${path}, which verify runs`;
        if (changes.some((change) => change.text === text) || (await this.isOnlyRun(script))) continue;
        // Whoever gave the phase a check that the base lacks meant the phase to write it.
        changes.push({ path, text, isExpected: isNew && commands !== verify });
      }
    }
    return changes;
  }

  async inSettings(): Promise<CheckChange[]> {
    if (this.work.verify.length + (this.work.own?.length ?? 0) === 0) return [];
    const readers = TOOLCHAINS.flatMap(({ settings = [] }) => settings);
    const changes: CheckChange[] = [];
    for (const path of this.changed.keys()) {
      const reader = readers.find((each) => each.path.test(path));
      const home = posix.dirname(path).replace(/(?:^|\/)\.[^/]*$/, '');
      if (!reader || isSample(`${home}/`)) continue;
      const texts = await Promise.all([this.before(path), this.after(path)]);
      const [was, is] = texts.map((text) => reader.read(text ?? ''));
      const isNarrower = is?.listed && (!was?.listed || was.listed.some((item) => !is.listed?.includes(item)));
      if (!isNarrower && digest(was?.fixed ?? []) === digest(is?.fixed ?? [])) continue;
      // A build's shared parts lie in a folder of their own.
      const folder = home === '' || path.endsWith('.cmake') ? '' : `${home}/`;
      if ((await this.testsBefore()).some((test) => test.startsWith(folder)))
        changes.push({ path, text: `changed which tests run, or how, in ${path}` });
    }
    return changes;
  }

  async inTests(): Promise<CheckChange[]> {
    const files = [...this.changed]
      .filter(([path]) => this.mayHoldTests(path))
      .map(async ([path, kind]) => {
        const [before, after] = await Promise.all([
          kind === 'A' ? undefined : this.before(path),
          kind === 'D' ? undefined : this.after(path),
        ]);
        return { path, before, after, isTestFile: this.isTestFile(path) };
      });
    const hadTests = async (folder: string): Promise<boolean> =>
      (await this.testsBefore()).some((test) => posix.dirname(test) === folder);
    return testChanges(await Promise.all(files), hadTests);
  }
}

/** How work changes what its checks run, or takes an existing test out of them. */
export async function changesToChecks(project: Project, work: CheckedWork): Promise<CheckChange[]> {
  const comparison = new Comparison(project, work);
  if (comparison.changed.size === 0) return [];
  const isProductCode = (path: string): boolean => isCode(path) && !comparison.isTestFile(path);
  if (work.movesPhases && [...comparison.changed.keys()].some(isProductCode)) return comparison.inScripts();
  return (await Promise.all([comparison.inScripts(), comparison.inSettings(), comparison.inTests()])).flat();
}

/** Those of the changes that a person has to see, in words. */
export function reviewableAmong(changes: readonly CheckChange[]): string[] {
  return changes.flatMap(({ text, isExpected }) => (isExpected ? [] : text));
}
