import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { slugOf } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import { followLinks, readIfThere, writeAtomically } from '../../platform/disk/disk.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { ifPossible } from '../../platform/if-possible.js';
import { CONTROL_KINDS, FILE_NAMES } from './control-files.js';
import { LocalStore } from './local-store.js';

const HISTORY_FILES = [`${'[0-9a-f]'.repeat(12)}.jsonl`, 'current-session'];

/** `path` relative to `folder`, with forward slashes; undefined when it lies outside. */
export function inside(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return way === '..' || way.startsWith(`..${sep}`) || isAbsolute(way) ? undefined : way.split(sep).join('/');
}

/** The real path of something that may not exist yet. */
export function realPath(path: string): string {
  const real = existsSync(path) && ifPossible(() => realpathSync.native(path));
  if (real) return real;
  return dirname(path) === path ? path : join(realPath(dirname(path)), relative(dirname(path), path));
}

/** Where a project's files are: in its root, in its checkout, and in the Git directory. */
export class Layout {
  /** The root relative to the top level: '' or a path with a trailing slash. */
  readonly prefix: string;
  readonly store: LocalStore;

  constructor(
    readonly root: string,
    readonly checkout: Checkout,
  ) {
    const way = inside(checkout.top, root);
    this.prefix = way ? `${way}/` : '';
    this.store = new LocalStore(join(checkout.gitDir, 'phaseline', ...(way ? ['projects', slugOf(way)] : [])));
  }

  /** A path of Git's, as the project sees it. */
  fromTop = (path: string): string =>
    path.startsWith(this.prefix) ? path.slice(this.prefix.length) : posix.relative(`/${this.prefix}`, `/${path}`);

  /** An absolute path in the project, checked not to lead out of it through a link. */
  local(...parts: string[]): string {
    const path = join(this.root, ...parts);
    if (inside(this.root, realPath(path)) !== undefined) return path;
    const message = `${parts.join('/')} leads out of the project through a symbolic link.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Replace the link with a real folder or file.');
  }

  /** The control files as Git names them, with the files that they are links to. */
  controlPaths(): string[] {
    const paths = CONTROL_KINDS.flatMap((kind) => [
      this.prefix + FILE_NAMES[kind],
      inside(this.checkout.top, followLinks(join(this.root, FILE_NAMES[kind]))) ?? [],
    ]);
    return [...new Set(paths.flat())];
  }

  archivePath(name = ''): string {
    return `${this.prefix}${AUDIT_DIR}/${name}`;
  }

  /** The same with the folder of the audit archives. */
  controlAndArchivePaths(): string[] {
    return [...this.controlPaths(), this.archivePath()];
  }

  /** A test for Git's paths: a control file or an audit archive. */
  controlTest(): (path: string) => boolean {
    const paths = this.controlPaths();
    const archives = this.archivePath();
    return (path) => paths.includes(path) || path.startsWith(archives);
  }

  /** Keeps `.phaseline/` (but for the archives) and the given folders out of Git's sight, without a tracked file. */
  hide(folders: readonly string[], historyDir?: string): void {
    const pattern = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
    const lines = [`${pattern(`${this.prefix}.phaseline`)}/*`, `!${pattern(this.archivePath())}`];
    for (const folder of folders) {
      const way = inside(this.checkout.top, resolve(this.root, folder));
      if (way && `${way}/` !== this.prefix && !way.startsWith(`${this.prefix}.phaseline/`))
        lines.push(`${pattern(way)}/`);
    }
    // The history may share a folder with the user's own files, which must stay in sight.
    const history = historyDir && !inside(this.checkout.gitDir, historyDir) && inside(this.checkout.top, historyDir);
    if (typeof history === 'string')
      lines.push(...HISTORY_FILES.map((name) => `${history && pattern(history)}/${name}`));
    const file = join(this.checkout.commonDir, 'info', 'exclude');
    const bytes = readIfThere(file) ?? Buffer.alloc(0);
    const text = String(bytes);
    const present = new Set(text.split(/\r?\n/));
    const missing = lines.filter((line) => !present.has(line));
    if (missing.length === 0) return;
    // Half a pattern could hide a whole folder from Git, so this is no plain append.
    const added = `${text === '' || text.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`;
    writeAtomically(followLinks(file), Buffer.concat([bytes, Buffer.from(added)]), { scratch: this.store.dir });
  }
}
