import { REPLACES_LINE } from '../files/merge/record-file.js';
import { readPatches } from '../git/log.js';
import { gitPathOf, type Project } from './project.js';

/** A record's first appearance in the history of the log. */
export type Logged = {
  commit: string;
  seal?: string;
  /** For the entry of a pull request that was repaired: the entry that took its place. */
  replacedBy?: string;
};

/** A commit's line, or the mark at the end of a record that it adds. A formatter may have wrapped that. */
const ADDED =
  /^commit (\w+)$|^\+(?:<!-- entry |.*\(id |\s*id |\s*)([0-9a-f]{12})(?:,(?:\r?\n\+)?\s+seal(?:\r?\n\+)?\s+([0-9a-f]{20}))?(?: -->|\))\s*$/gm;

/** By record id, the commit up to `tip` that first held the record. Unlike a trailer, that survives any rewording. */
export async function firstLogged(project: Project, tip: string): Promise<Map<string, Logged>> {
  const paths = [gitPathOf(project, 'log'), project.layout.archivePath()];
  const walk = { revisions: [tip], paths, fullHistory: true, topoOrder: true, oldestFirst: true };
  // The marks are ASCII, so without its zero bytes UTF-16 reads like any other file.
  const patches = (await readPatches(project.checkout, walk)).replaceAll('\0', '');
  const logged = new Map<string, Logged>();
  let commit = '';
  for (const [, next, id = '', seal] of patches.matchAll(ADDED)) {
    if (next) commit = next;
    else if (!logged.has(id)) logged.set(id, { commit, seal });
  }
  for (const [, id = '', ids = ''] of patches.matchAll(REPLACES_LINE)) {
    for (const old of ids.split(' ').map((each) => logged.get(each))) if (old) old.replacedBy = id;
  }
  return logged;
}
