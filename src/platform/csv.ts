import { stringify } from 'csv-stringify/sync';
import { stripEscapes } from './secrets/mask.js';

/** Spreadsheets skip leading blanks, and take the full-width signs too. */
const FORMULA = /^(?:\t|\s*[=+\-@＝＋－＠])/;
/** Where the list separator is not a comma, a spreadsheet starts a new cell at these unless they are quoted. */
const OTHER_SEPARATORS = /[;\t\n]/;

/** RFC 4180. A cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export function toCsv(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(stripEscapes).map((cell) => (FORMULA.test(cell) ? `'${cell}` : cell)));
  return stringify(cells, { record_delimiter: 'windows', quoted_match: OTHER_SEPARATORS });
}
