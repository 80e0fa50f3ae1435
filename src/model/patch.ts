/** One file's part of a patch. `path` is Git's, afterwards; `from` is where a renamed file was. */
export type PatchFile = {
  path: string;
  from?: string;
  change: 'added' | 'deleted' | 'renamed' | 'changed';
  added: number;
  removed: number;
  binary?: true;
  patch: string;
};

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** With `core.quotePath` off, only ASCII is escaped. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const meant = (_escape: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
  return name.slice(1, -1).replace(/\\([0-7]{3}|.)/g, meant);
}

function fileOf(patch: string): PatchFile {
  const start = patch.indexOf('\n@@');
  const [first = '', ...header] = (start < 0 ? patch : patch.slice(0, start)).split('\n');
  const field = (name: string): string | undefined => header.find((line) => line.startsWith(name))?.slice(name.length);
  const count = (mark: RegExp): number => (start < 0 ? 0 : (patch.slice(start).match(mark)?.length ?? 0));
  const [from, to] = [field('rename from '), field('rename to ')];
  // Unless the file was renamed, the line has one name twice, whatever spaces are in it.
  const names = first.slice('diff --git '.length);
  return {
    path: to ? unquoted(to) : unquoted(names.slice(0, (names.length - 1) / 2)).slice(2),
    from: from && unquoted(from),
    change: field('new file') ? 'added' : field('deleted file') ? 'deleted' : from ? 'renamed' : 'changed',
    added: count(/\n\+/g),
    removed: count(/\n-/g),
    binary: field('Binary files') ? true : undefined,
    patch,
  };
}

/** Splits Git's unified diff by file. */
export function filesOfPatch(patch: string): PatchFile[] {
  return patch === '' ? [] : patch.split(/\n(?=diff --git )/).map(fileOf);
}
