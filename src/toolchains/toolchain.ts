import type { Json } from '../model/json.js';
import type { Folder } from './folder.js';

export type CheckKind = 'build' | 'types' | 'lint' | 'test';

export type Variables = Record<string, string | undefined>;

/** `kind` is Git's letter. */
export type PathChange = { path: string; kind: string };

/** What a file says about which tests run. Any change to `fixed` counts, and any loss from `listed`; without that, all run. */
export type Selection = { fixed?: Json; listed?: readonly string[] };

/** How tests are written in a language. The patterns are global. */
export interface TestSyntax {
  /** The start of a test, with its name in the last group that matches. */
  start: RegExp;
  /** What switches off the test or the file that it stands in. */
  skip?: RegExp;
  /** What switches off other tests, wherever it stands. */
  focus?: RegExp;
  /** Default: those of C. */
  comments?: RegExp;
  /** Names of files that look like tests, and that the runner passes over or runs only elsewhere. */
  passedOver?: RegExp;
  /** Names of files in a folder of tests that only make it a package. */
  scaffolding?: RegExp;
  /** Tests may stand in any source file. */
  inline?: boolean;
}

/** A checkout in which checks run, among the repository's other checkouts. */
export interface CheckSite {
  /** The project's folder in it. */
  folder: Folder;
  /** The project's folder in the person's own checkout. */
  root: string;
  /** The top levels of the other checkouts. */
  others: readonly string[];
  /** A folder that goes with the checkout, and is not in its tree. */
  scratch: string;
  /** Whether the checkout is phaseline's own, so that nothing in it is anyone's work. */
  isClean: boolean;
  /** The commands and scripts that the checks run, as text. */
  shell: string;
  /** Whether an absolute path lies in another checkout. */
  isForeign(path: string): boolean;
}

/** All that phaseline knows about a language. Patterns for files match a name, and those for commands a whole command. */
export interface Toolchain {
  language: string;
  source?: RegExp;
  /** The files that make a folder one of its projects. */
  manifest: RegExp;
  lockfiles?: readonly string[];
  /** Source files that set up its tools, and are no part of the product. */
  tooling?: RegExp;
  /** Whether a project's commands take in a project further down. Default: they do not. */
  includes?(outer: Folder, inner: Folder): boolean;
  /** Its tests are projects of their own, so a manifest in a folder of tests is no fixture. */
  hasTestProjects?: boolean;
  /** What it offers to run in a project's folder. `ci` has the commands that the project's CI runs. */
  commands(folder: Folder, ci: readonly string[]): { test?: string; install?: string };

  /** The commands that check code, by what they check. */
  checks?: Partial<Record<CheckKind, RegExp>>;
  /** The commands that rewrite source files, and so are no checks. */
  rewrites?: RegExp;
  /** The commands that install a tool for the whole machine. */
  installsTools?: RegExp;
  /** The reports and caches that its checks leave, by the start of their path. */
  checkOutput?: RegExp;
  /** False where these test commands leave out some of a project's tests, other than by the paths that they name. */
  testsAll?(commands: readonly (readonly string[])[], folder: Folder): boolean;
  /** A command that runs a task of the project's own, with the task's name in the first group. */
  task?: RegExp;
  /** CI's command as it can run by itself; undefined where `commands` has to stand in for it. */
  fromCi?(command: string): string | undefined;
  /** The program that a command needs besides its first word. */
  programOf?(command: string): string | undefined;
  /** Folders, relative to a project, in which its programs are found too. */
  programFolders?: readonly string[];

  /** Whether a command only installs dependencies, so that what it makes does not depend on the project's code. */
  isPureInstall?(command: string, folder: Folder): boolean;
  /** The paths that such an install reads, besides manifests and lockfiles. */
  installInputs?: RegExp;
  /** What keeps an install from changing anything outside the checkout. */
  installVariables?: Variables;
  /** The folders that hold what is installed, and the file that the package manager writes there last. */
  dependencies?: {
    folders: readonly string[];
    receipt?: RegExp;
    /** What tools keep there, and make again when it is gone. */
    caches?: RegExp;
    /** The files of such a folder that no install accounts for, whenever they were written. */
    unaccounted?(folder: Folder): string[];
  };
  /** The folders in the home that its programs download to, besides those in ~/.cache. */
  caches?(): string[];
  /** The files in the home that may hold the login to its registry. */
  logins?(): string[];
  /** Settings in the home that a build may need, such as a mirror, and that may hold a login too. */
  homeSettings?: readonly string[];
  /** Ignored files that the code needs, and that no install makes. */
  localFiles?: RegExp;

  tests?: TestSyntax;
  /** Files that choose which tests run, by a pattern for their path. */
  settings?: readonly { path: RegExp; read(text: string): Selection }[];

  /** The text that its tools write in a build cache. A path begins with the cache's name, and a folder's ends in a slash. */
  generated?: RegExp;
  /** Its build output, where an incremental build can be trusted. */
  build?: {
    isFolder(folder: Folder): boolean;
    /** The folder in it that holds other projects' files. */
    fetched?: string;
    /** Whether these changes call for a build from nothing. `top` is the checkout's top level, after them. */
    isOutdatedBy?(changes: readonly PathChange[], top: Folder): boolean;
    /** The files that the changes may bear on unknown to the build tool. They are given a new time. */
    toReadAgain?(changes: readonly PathChange[], top: Folder): string[];
    /** What a build would leave there although the project no longer makes it, relative to the folder. */
    leftovers?(folder: Folder): string[];
  };

  /** Variables that its tests need as CI sets them, besides the `searchPaths`. */
  testVariables?: readonly string[];
  /** Variables that list folders or files of code. */
  searchPaths?: readonly string[];
  /** The further variables that tie its programs to this checkout. */
  isolate?(site: CheckSite, variables: Variables): Variables;
  /** Why the checks would see another checkout's code all the same, and what to do about it. */
  leak?(site: CheckSite): { cause: string; fix: string } | undefined;
}

/** A settings file that is a program, so that any change to it may bear on the tests. */
export function asWhole(text: string): Selection {
  return { fixed: text.replace(/^\s*(?:\/\/|#).*$/gm, '').replace(/\s+/g, '') };
}

/** Each match of a global pattern, without its white space. */
export function matchesOf(pattern: RegExp, text: string): string[] {
  return [...text.matchAll(pattern)].map(([match]) => match.replace(/\s+/g, ' ').trim());
}

/** Reads a settings file by a global pattern for each part of its selection. */
export function matching({ fixed, listed }: { fixed?: RegExp; listed?: RegExp }): (text: string) => Selection {
  return (text) => ({ fixed: fixed && matchesOf(fixed, text), listed: listed && matchesOf(listed, text) });
}

export const HASH_COMMENTS = /^[ \t]*#.*$/gm;
