// A folder of Git repositories as one YAML file that can be read in a review, and unpacked anywhere.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { dump, load } from 'js-yaml';

/** The host name under which the projects were recorded. */
export const MACHINE = 'laptop';
/** A file that was dated before this on purpose keeps its time and mode. */
const BACKDATED = Date.parse('2001-01-01');
const TREE_ENTRY = /^(\d+) \w+ (\w+)\t(.*)$/gm;

/** What depends on where the folder is. A claim names its clone by a digest of the host name and the path. */
function places(folder) {
  const clone = JSON.stringify([MACHINE, join(folder, 'project/.git/phaseline')]);
  return [
    ['$FOLDER', folder],
    ['$CLONE', createHash('sha256').update(clone).digest('hex').slice(0, 12)],
  ];
}

function objectOf(type, bytes) {
  const stored = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
  return { stored, hash: createHash('sha1').update(stored).digest('hex') };
}

/** `gitDirs` are relative to `folder`. A file that equals a blob is given as `{ blob }`, and an empty folder as null. */
export function pack(folder, gitDirs, env) {
  const git = (gitDir, ...args) => String(execFileSync('git', ['--git-dir', gitDir, ...args], { cwd: folder, env }));
  const snapshot = { files: {}, stamps: {}, indexes: {}, holds: {}, objects: {} };
  for (const gitDir of gitDirs) {
    const listed = git(gitDir, 'cat-file', '--batch-all-objects', '--batch-check=%(objectname) %(objecttype)');
    const objects = [...listed.matchAll(/(\w+) (\w+)/g)];
    snapshot.holds[gitDir] = objects.map(([, hash]) => hash);
    for (const [, hash, type] of objects) snapshot.objects[hash] = { [type]: git(gitDir, 'cat-file', '-p', hash) };
  }
  for (const name of readdirSync(folder, { recursive: true }).sort()) {
    const path = join(folder, name);
    if (name.includes('.git/objects/')) continue;
    if (statSync(path).isDirectory()) {
      if (readdirSync(path).length === 0) snapshot.files[name] = null;
    } else if (name.endsWith('/index')) snapshot.indexes[name] = git(dirname(name), 'ls-files', '--stage');
    else {
      const bytes = readFileSync(path);
      const { hash } = objectOf('blob', bytes);
      snapshot.files[name] = snapshot.objects[hash] ? { blob: hash } : String(bytes);
      const { mode, mtime } = statSync(path);
      if (mtime < BACKDATED) snapshot.stamps[name] = { mode, seconds: mtime / 1000 };
    }
  }
  const text = dump(snapshot, { lineWidth: -1 });
  return places(folder).reduce((text, [mark, value]) => text.replaceAll(value, mark), text);
}

function treeBytes(listing) {
  const entry = ([, mode, hash, name]) => [Buffer.from(`${Number(mode)} ${name}\0`), Buffer.from(hash, 'hex')];
  return Buffer.concat([...listing.matchAll(TREE_ENTRY)].flatMap(entry));
}

export function unpack(yaml, folder, env) {
  const { files, stamps = {}, indexes, holds, objects } = load(yaml);
  // An object that names the place gets another hash here, and so does each one that leads to it.
  const built = new Map();
  const fill = (text) =>
    places(folder)
      .reduce((text, [mark, value]) => text.replaceAll(mark, () => value), text)
      .replace(/\b[0-9a-f]{40}\b/g, (hash) => (objects[hash] ? build(hash).hash : hash));
  const build = (hash) => {
    const [[type, text]] = Object.entries(objects[hash]);
    if (!built.has(hash))
      built.set(hash, objectOf(type, type === 'tree' ? treeBytes(fill(text)) : Buffer.from(fill(text))));
    return built.get(hash);
  };
  // The upgrade comes a while after the last write.
  const earlier = new Date(Date.now() - 3_600_000);
  const write = (name, bytes) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  };
  for (const [gitDir, hashes] of Object.entries(holds)) {
    for (const { hash, stored } of hashes.map(build)) {
      write(join(gitDir, 'objects', hash.slice(0, 2), hash.slice(2)), deflateSync(stored));
    }
  }
  for (const [name, file] of Object.entries(files)) {
    if (file === null) mkdirSync(join(folder, name), { recursive: true });
    else write(name, fill(file.blob ? objects[file.blob].blob : file));
  }
  for (const name of readdirSync(folder, { recursive: true })) utimesSync(join(folder, name), earlier, earlier);
  for (const [name, { mode, seconds }] of Object.entries(stamps)) {
    chmodSync(join(folder, name), mode);
    utimesSync(join(folder, name), seconds, seconds);
  }
  for (const [name, listing] of Object.entries(indexes)) {
    const args = ['--git-dir', dirname(name), 'update-index', '--index-info'];
    execFileSync('git', args, { cwd: folder, env, input: fill(listing) });
  }
}
