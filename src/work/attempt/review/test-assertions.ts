// Finds the tests that still run after some work, and check less than they did.
import { without } from '../../../model/collections.js';

/** A test's text up to its name, with its annotations; and the rest, but for the tests inside it. */
export type TestText = { head: string; body: string };

/** What a test checks, as lines without white space. */
type Assertions = { strict: string[]; loose: string[]; rows: string[] };

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`/g;
/** Rust's `.expect("...")` only unwraps. */
const ASSERTS =
  /assert|\brefute|(?<![.\w])expect(?!ed)\w*(?:\.\w+)?\s*[({]|\.expect\(\d|\.should\b|\b(?:check|require)\.[A-Z]|\b(?:raises|warns|(?:check|verify)\w*)\(|\b(?:throw|raise)\b/i;
const MACRO =
  /\b(?:CHECK|REQUIRE|BOOST_(?:CHECK|TEST|REQUIRE))\w*\(|\bt\.(?:Error|Fatal)f?\(|\bt\.(?:is|not|ok|true|false|(?:deep|strict)?[eE]qual|same|throws\w*)\(/;
/** It goes when a function stops returning an error. */
const PASSES_ERROR_ON = /\b(?:Fatalf?|NoError)\(.*\berr\)/;
/** It holds for any value, or for any that is there. */
const LOOSE =
  /\.toBe(?:Defined|Truthy)\(|\.not\.toBe(?:Null|Undefined)\(|\(expect\.anything\(\)\)|\bis not None\s*$|(?:NotNull|NotNone|NotNil|not_nil)\(|\bor True\b|\|\| true\b|assert(?:\.ok|True|!)? ?\(?true\)?;?\s*$|expect\(true\)/i;

const TABLE = /\.(?:each|for)\b|parametrize|parameterized|\[(?:InlineData|TestCase|DataRow)\(|Source\(|#\[case/;
const ROW = /^\s*(?:[[({].*[\])}],?|["'\d-].*|pytest\.param\(.*|#\[case.*)\s*$/;
/** Go has its tables in the body. */
const STRUCT_TABLE = /\]struct ?\{/;
const STRUCT_ROW = /^\s*(?:"[^"]*": *)?\{.*\},\s*$/;

const squeezed = (line: string): string => line.replace(/[,;]\s*$|\s|["']/g, '');
const linesOf = (...texts: string[]): string[] =>
  texts.flatMap((text) => text.split('\n').map(squeezed)).filter(Boolean);

function asserts(line: string): boolean {
  const code = line.replace(STRING, '""');
  return (ASSERTS.test(code) || MACRO.test(code)) && !PASSES_ERROR_ON.test(code);
}

function assertionsIn({ head, body }: TestText): Assertions {
  const lines = body.split('\n').filter(asserts);
  const rows = [
    ...(TABLE.test(head) ? head.split('\n').slice(0, -1) : []).filter((line) => ROW.test(line)),
    ...(STRUCT_TABLE.test(body) ? body.split('\n') : []).filter((line) => STRUCT_ROW.test(line)),
  ];
  return {
    strict: lines.filter((line) => !LOOSE.test(line)).map(squeezed),
    loose: lines.filter((line) => LOOSE.test(line)).map(squeezed),
    rows: rows.map(squeezed),
  };
}

/**
 * Gives a judge of whether a test has lost an assertion or a row of its table, with nothing as strict in its place.
 * `before` and `after` are the changed files' texts: a line that has moved to another test or to a helper is not lost.
 */
export function weakeningIn(before: string[], after: string[]): (was: TestText, is: TestText) => boolean {
  const gone = new Set(without(linesOf(...before), linesOf(...after)));
  return (was, is) => {
    if (was.head === is.head && was.body === is.body) return false;
    const [old, now] = [assertionsIn(was), assertionsIn(is)];
    const lost = (kind: keyof Assertions): boolean => without(old[kind], now[kind]).some((line) => gone.has(line));
    const gained = (kind: keyof Assertions): boolean => without(now[kind], old[kind]).length > 0;
    // A table that is written in another way has no rows to count.
    if (lost('rows') && without(linesOf(is.head, is.body), linesOf(was.head, was.body)).length === 0) return true;
    return !gained('strict') && (lost('strict') || (lost('loose') && !gained('loose')));
  };
}
