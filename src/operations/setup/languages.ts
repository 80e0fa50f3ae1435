import { posix } from 'node:path';
import type { Folder } from '../../toolchains/folder.js';
import { isCode, packagesIn, TOOLCHAINS, toolchainOf } from '../../toolchains/index.js';
import { hasTestName, isInTestFolder, isSample } from '../../toolchains/paths.js';

/** A language's source in one package. An `isMinor` one is a few files with no manifest, such as a maintainer's scripts. */
export type Source = { language: string; dir: string; files: string[]; isMinor: boolean };

/** A check that only stumbles over its own broken settings has not seen the code. */
const TOOLING =
  /(?:^|\/)(?:\.[^/]*|[\w.-]*\.conf(?:ig)?\.\w+|conftest\.py|build\.rs|noxfile\.py|gulpfile\.\w+)$|(?:^|\/)(?:scripts|tools|ci|build)\//;

function isProductCode(path: string): boolean {
  const isManifest = TOOLCHAINS.some(({ manifest }) => manifest.test(posix.basename(path)));
  return !isManifest && !TOOLING.test(path) && !hasTestName(path) && !isInTestFolder(path) && !isSample(path);
}

/** The product's code among these files, by language and package. */
export function sourcesIn(project: Folder, files: readonly string[]): Source[] {
  const packages = packagesIn(project).reverse();
  const sources = new Map<string, Source>();
  const code = files.filter((path) => isCode(path) && isProductCode(path));
  for (const path of code) {
    const toolchain = toolchainOf(path);
    const home = packages.find(
      (each) => each.toolchain === toolchain && (each.dir === '.' || path.startsWith(`${each.dir}/`)),
    );
    const [language, dir] = [toolchain?.language ?? `*${posix.extname(path)}`, home?.dir ?? '.'];
    const source = sources.get(`${language}\0${dir}`) ?? { language, dir, files: [], isMinor: !home };
    sources.set(`${language}\0${dir}`, source);
    source.files.push(path);
  }
  return [...sources.values()].map((source) => ({
    ...source,
    isMinor: source.isMinor && source.files.length * 4 <= code.length,
  }));
}
