export type PatchLine = { kind: 'added' | 'removed' | 'same' | 'note'; number?: number; text: string };
export type FilePatch = { path: string; lines: PatchLine[]; added: number; removed: number };

/** Control and direction characters could make code read differently from how it runs, so they are spelt out. */
function revealed(text: string): string {
  return text
    .replace(/\r$/, '')
    .replace(
      /(?!\t)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029]/gu,
      (char) => `‹U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`,
    );
}

/** The header names the path twice; a rename's own lines then give both names. */
function pathOf(header: string): string {
  const names = header.slice('diff --git '.length);
  return names.slice(0, (names.length - 1) / 2).replace(/^("?)a\//, '$1');
}

/** Splits Git's unified diff by file, with line numbers: the old one for a removed line, else the new. */
export function readPatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  let numbers: { before: number; after: number } | undefined;
  for (const raw of patch.split('\n')) {
    const line = revealed(raw);
    const file = files.at(-1);
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (line.startsWith('diff --git ')) {
      files.push({ path: pathOf(line), lines: [], added: 0, removed: 0 });
      numbers = undefined;
    } else if (!file || line === '') continue;
    else if (hunk) {
      numbers = { before: Number(hunk[1]), after: Number(hunk[2]) };
      file.lines.push({ kind: 'note', text: line });
    } else if (!numbers) {
      if (line.startsWith('rename from ')) file.path = line.slice('rename from '.length);
      else if (line.startsWith('rename to ')) file.path += ` → ${line.slice('rename to '.length)}`;
      else if (!/^(index|---|\+\+\+|new file mode 100644)( |$)/.test(line))
        file.lines.push({ kind: 'note', text: line });
    } else if (line.startsWith('+')) {
      file.added++;
      file.lines.push({ kind: 'added', number: numbers.after++, text });
    } else if (line.startsWith('-')) {
      file.removed++;
      file.lines.push({ kind: 'removed', number: numbers.before++, text });
    } else if (line.startsWith(' ')) {
      numbers.before++;
      file.lines.push({ kind: 'same', number: numbers.after++, text });
    } else file.lines.push({ kind: 'note', text: line });
  }
  return files;
}
