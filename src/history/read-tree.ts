import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { byteLines } from '../files/convert.js';
import { decodeText, encodingProblem, refuseEncoding } from '../files/encoding.js';
import { Refusal } from '../plan/refusal.js';
import { Jsonl, parseLine } from './jsonl.js';
import type { HistoryTree } from './tree.js';
import { TreeBuilder } from './tree-builder.js';

/** Up to this size a file is read whole, and may be in the UTF-16 that a shell's redirection gave it. */
const SMALL_FILE = 8 * 1024 * 1024;
const HINT = 'Give a history file with one JSON record on each line; `phaseline history list` shows the ones here.';

/** Reads a whole history file, ours or another tool's. */
export function readTree(path: string): HistoryTree {
  const builder = new TreeBuilder();
  const damagedLines: number[] = [];
  let number = 0;
  let blank = true;
  const read = (bytes: Buffer) => {
    const line = bytes.toString();
    number++;
    if (line.trim() === '') return;
    blank = false;
    const record = parseLine(line);
    // A line that a crash tore may end inside a character, and is only damaged.
    if (record && !isUtf8(bytes)) throw refuseEncoding({ ...encodingProblem(path, bytes), line: number });
    if (record) builder.add(record);
    else damagedLines.push(number);
  };
  try {
    if (statSync(path).size <= SMALL_FILE) {
      const bytes = readFileSync(path);
      const wide = bytes.subarray(0, 4).includes(0);
      byteLines(wide ? Buffer.from(decodeText(path, bytes).text) : bytes).forEach(read);
    } else {
      Jsonl.open(path, 'r', (file) => {
        for (const { bytes } of file.forward()) read(bytes);
      });
    }
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new Refusal('INVALID_ARGUMENT', `Cannot read the history file ${path}: ${error.message}.`, HINT);
  }
  const tree = builder.finish(basename(path, '.jsonl'));
  if (!builder.meta && tree.entries.length === 0 && !blank) {
    const message = `${path} has no history records: no line is a \`meta\` record or a turn.`;
    throw new Refusal('INVALID_ARGUMENT', message, HINT);
  }
  return { ...tree, damagedLines };
}
