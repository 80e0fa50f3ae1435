import { posix } from 'node:path';
import { Folder, isInTestFolder, isSample } from './folder.js';
import { c } from './languages/c.js';
import { dart } from './languages/dart.js';
import { deno } from './languages/deno.js';
import { dotnet } from './languages/dotnet.js';
import { elixir } from './languages/elixir.js';
import { go } from './languages/go.js';
import { jvm } from './languages/jvm.js';
import { make } from './languages/make.js';
import { node } from './languages/node.js';
import { php } from './languages/php.js';
import { python } from './languages/python.js';
import { ruby } from './languages/ruby.js';
import { rust } from './languages/rust.js';
import { swift } from './languages/swift.js';
import type { Toolchain } from './toolchain.js';

export const TOOLCHAINS = [make, node, deno, python, rust, go, c, jvm, dotnet, ruby, php, elixir, swift, dart] as const;

/** A folder with a toolchain's manifest, that no project further up takes in. */
export interface Package {
  toolchain: Toolchain;
  folder: Folder;
  /** The way to it from the project's folder. */
  dir: string;
  /** It lies among examples, fixtures or other people's code. */
  isSample: boolean;
}

/** Each toolchain's packages in a project, those further up first. */
export function packagesIn(project: Folder): Package[] {
  const found: Package[] = [];
  const anyManifest = new RegExp(TOOLCHAINS.map(({ manifest }) => manifest.source).join('|'));
  const manifests = project.files
    .filter((path) => anyManifest.test(path.slice(path.lastIndexOf('/') + 1)) && !DEPENDENCY_FOLDER.test(path))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  for (const toolchain of TOOLCHAINS) {
    const own = manifests.filter((path) => toolchain.manifest.test(posix.basename(path)));
    for (const dir of new Set(own.map(posix.dirname))) {
      const folder = project.at(dir);
      const takesItIn = (other: Package): boolean =>
        (other.dir === '.' || dir.startsWith(`${other.dir}/`)) && toolchain.includes?.(other.folder, folder) === true;
      if (found.some((other) => other.toolchain === toolchain && takesItIn(other))) continue;
      const sample = isSample(`${dir}/`) || (isInTestFolder(`${dir}/`) && !toolchain.hasTestProjects);
      found.push({ toolchain, folder, dir, isSample: sample });
    }
  }
  return found;
}

export function toolchainOf(path: string): Toolchain | undefined {
  return TOOLCHAINS.find(({ source }) => source?.test(path));
}

/** Languages for which there is no toolchain go by their ending. */
const OTHER_SOURCE = /\.(?:sh|bash|bats|lua|pl|pm|t|hs|ml|zig|jl|[rR]|erl|clj|nim|cr|f90|tcl|m)$/;

export function isCode(path: string): boolean {
  return toolchainOf(path) !== undefined || OTHER_SOURCE.test(path);
}

export function isTooling(path: string): boolean {
  return TOOLCHAINS.some(({ tooling }) => tooling?.test(posix.basename(path)));
}

/** Reports that tools of many languages write. A name that source code might have counts only at the project's top. */
const REPORTS = /^(?:coverage|test-results)(?=\/)|^(?:.*\/)?(?:coverage\.(?:xml|out)|junit\.xml|lcov\.info)$/;

/** The outermost report or cache of a check that a file is, or lies in. */
export function checkOutputAround(path: string): string | undefined {
  const patterns = [REPORTS, ...TOOLCHAINS.flatMap(({ checkOutput }) => checkOutput ?? [])];
  return patterns.flatMap((pattern) => pattern.exec(path)?.[0] ?? []).sort((a, b) => a.length - b.length)[0];
}

export function toolchainsIn({ files }: Folder): Toolchain[] {
  const kinds = [...new Set(files.map((path) => path.slice(path.lastIndexOf('.'))))];
  return TOOLCHAINS.filter(({ source }) => kinds.some((kind) => source?.test(kind)));
}

/** Whether a package manager reads the file when it installs. */
export function isInstallInput(path: string): boolean {
  const name = posix.basename(path);
  const reads = ({ manifest, lockfiles, installInputs }: Toolchain) =>
    manifest.test(name) || lockfiles?.includes(name) || installInputs?.test(path);
  return TOOLCHAINS.some((toolchain) => toolchain.isPureInstall && reads(toolchain));
}

const DEPENDENCIES = TOOLCHAINS.flatMap(({ dependencies }) => dependencies ?? []);
const anyOf = (key: 'receipt' | 'caches'): string => DEPENDENCIES.flatMap((each) => each[key]?.source ?? []).join('|');
const anyFolder = DEPENDENCIES.flatMap(({ folders }) => folders).join('|');

/** The start of a path, up to the first folder that holds installed packages. */
export const DEPENDENCY_FOLDER = new RegExp(`^(?:.*?/)??(?:${anyFolder.replaceAll('.', '\\.')})(?=/|$)`);
/** What a package manager writes whenever it installs. */
export const RECEIPT = new RegExp(anyOf('receipt'));
/** A cache inside a dependency folder. */
export const CACHE = new RegExp(`(?:^|/)(?:${anyOf('caches')})(?:/|$)`);

/** A dependency by a path, as npm, Cargo, Go and Python's tools write it. */
const BY_PATH = /(?:file:|link:|path\s*=\s*["']|=>\s*|-e\s+)(\.\.\/[^\s"']*)/g;

/** The dependencies that lie beside the repository, where another checkout does not have them. */
export function pathsOutside(project: Folder): string[] {
  return packagesIn(project).flatMap(({ toolchain, folder, isSample }) => {
    if (isSample) return [];
    const manifests = folder.files.filter((path) => !path.includes('/') && toolchain.manifest.test(path));
    const paths = [...folder.text(...manifests).matchAll(BY_PATH)].map(([, path = '']) => path);
    return paths.filter((path) => folder.at(path).dir.startsWith('..'));
  });
}

/** The toolchain whose incremental build a folder is. */
export function builderOf(path: string): Toolchain | undefined {
  const folder = new Folder(path);
  return TOOLCHAINS.find(({ build }) => build?.isFolder(folder));
}

/** Whether a folder declares itself a cache, by https://bford.info/cachedir/, or is a build that a toolchain makes again. */
export function isBuildCache(path: string): boolean {
  const isTagged = new Folder(path).text('CACHEDIR.TAG').startsWith('Signature: 8a477f597d28d172789f06886806bc55');
  return isTagged || builderOf(path) !== undefined;
}
