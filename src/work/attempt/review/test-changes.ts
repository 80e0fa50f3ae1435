/** Finds the existing tests that some work deletes, switches off or weakens, from the text of the changed files. */
import { posix } from 'node:path';
import { addTo, without } from '../../../model/collections.js';
import { shortList } from '../../../model/names.js';
import { hasTestName } from '../../../toolchains/folder.js';
import { HASH_COMMENTS, type TestSyntax } from '../../../toolchains/toolchain.js';
import { toolchainOf } from '../../../toolchains/toolchains.js';

/** A file that may hold tests, before and after some work. `isTestFile` is false for source with tests inside. */
type TestFile = { path: string; before?: string; after?: string; isTestFile: boolean };

type TestChange = { path: string; text: string };

/** Offsets in a test's file. */
type Span = { from: number; headEnd: number; to: number };
/** `body` has its lines without white space. `assertions` counts the file's. */
type Test = Span & { name: string; path: string; body: string[]; assertions: number };
/** What switches a test off. Without an `owner`, it stands outside any test. */
type SkipMarker = { path: string; owner?: string; text: string; isFocus: boolean };
/** `text` has no comments. */
type ParsedFile = { path: string; text: string; tests: Test[]; markers: SkipMarker[]; assertions: number };
/** `successors` says what became of each test. */
type Comparison = { before: ParsedFile[]; after: ParsedFile[]; successors: Map<Test, Test> };

const C_COMMENTS = /^[ \t]*\/\/.*$|^[ \t]*\/\*[\s\S]*?\*\//gm;
const SHELL: TestSyntax = { start: /^@test "([^"]*)"/gm, skip: /^[ \t]*(?:skip|exit 0)\b/gm, comments: HASH_COMMENTS };
const ASSERTION = /assert|expect|\bcheck\w*\(|\bthrow\b|\braise\b|\bexit\(1\)/gi;
const ANNOTATION = /^\s*(?:@|#?\[)/;
const RETURN = /^return(?:0|undefined)?;?$/;
const NO_OP =
  /^(?:pass|\.\.\.|end|assert(?:\.ok|True|!)?\(?true\)?;?|expect\(true\)\.toBe(?:Truthy)?\((?:true)?\);?)$/i;
/** In any language. */
const NEVER = /^[ \t]*if ?\(?(?:false|False|0)\b/gm;
const TRAILING_COMMENT = /[ \t](?:#|\/\/) .*|[ \t](?:#|\/\/)[A-Z].*|\/\* .*?\*\//g;

const indentOf = (line: string): number => line.search(/\S/);

/** Where a test begins, with the annotations above it, which may run over several lines. */
function startOf(text: string, lineStart: number, indent: number): number {
  let from = lineStart;
  for (let end = lineStart - 1; end > 0; ) {
    const start = text.lastIndexOf('\n', end - 1) + 1;
    const line = text.slice(start, end);
    if (indentOf(line) === indent && ANNOTATION.test(line)) from = start;
    else if (indentOf(line) <= indent && !/^\s*[)\]]/.test(line)) break;
    end = start - 1;
  }
  return from;
}

/** Where a test ends, by its indentation. */
function endOf(text: string, headEnd: number, indent: number): number {
  const lines = /\n(.*)/g;
  lines.lastIndex = headEnd;
  for (let match = lines.exec(text); match; match = lines.exec(text)) {
    const line = match[1] ?? '';
    if (line.trim() === '' || indentOf(line) > indent || /^\s*(?:\{|[)\]}].*[{:(]\s*$)/.test(line)) continue;
    return /^\s*(?:[)\]}]|end\b)/.test(line) ? lines.lastIndex : match.index;
  }
  return text.length;
}

function parse(path: string, source = ''): ParsedFile {
  const { start, skip, focus, comments = C_COMMENTS } = toolchainOf(path)?.tests ?? SHELL;
  const text = source.replaceAll('\r', '').replace(comments, '');
  const assertions = text.match(ASSERTION)?.length ?? 0;
  const tests = [...text.matchAll(start)].map((match): Test => {
    const [lineStart, headEnd] = [text.lastIndexOf('\n', match.index) + 1, match.index + match[0].length];
    const indent = indentOf(text.slice(lineStart, headEnd));
    const to = endOf(text, headEnd, indent);
    const lines = text
      .slice(headEnd, to)
      .replace(TRAILING_COMMENT, '')
      .replace(/^.*(?:[{:]|\bdo)[ \t]*\n/, '')
      .split('\n');
    const body = lines.map((line) => line.replace(/\s|"|'/g, '')).filter((line) => /\w|\.\.\./.test(line));
    const name = (match.slice(1).findLast((group) => group !== undefined) ?? '').replace(/\(\)?$/, '');
    return { name, path, from: startOf(text, lineStart, indent), headEnd, to, body, assertions };
  });
  const markersOf = (pattern: RegExp | undefined, isFocus: boolean): SkipMarker[] =>
    [...(pattern ? text.matchAll(pattern) : [])].map(({ 0: found, index }) => {
      // With its condition, but not with a test's name, which may change.
      const [rest = ''] = /^[^\n'"`]*/.exec(text.slice(index + found.length, index + found.length + 200)) ?? [];
      const owner = tests.findLast(({ from, to }) => from <= index && index < to)?.name;
      return { path, owner, text: (found + rest).replace(/\s/g, ''), isFocus };
    });
  const markers = [...markersOf(skip, false), ...markersOf(NEVER, false), ...markersOf(focus, true)];
  return { path, text, tests, markers, assertions };
}

/** Whether a file is tests itself, and not only what runs them. */
export function holdsTests(path: string, text: string | undefined): boolean {
  const { tests, assertions } = parse(path, text);
  return tests.length + assertions > 0;
}

/** A line that only registers a test has no body to tell by, so there the file must still assert as much. */
function isRenamed(was: Test, is: Test): boolean {
  if (was.body.length > 0) return without(was.body, is.body).length * 2 < was.body.length;
  return is.body.length === 0 && is.path === was.path && is.assertions === was.assertions;
}

const checksNothing = ({ body }: Test): boolean => body.every((line) => NO_OP.test(line)) || RETURN.test(body[0] ?? '');

const isPassedOver = (path: string): boolean =>
  toolchainOf(path)?.tests?.passedOver?.test(posix.basename(path)) === true;

/** What became of each test: the one of its name in its file, or in another, or one that is mostly its lines. */
function matchTests(before: readonly ParsedFile[], after: readonly ParsedFile[]): Map<Test, Test> {
  const [successors, free] = [new Map<Test, Test>(), new Set(after.flatMap(({ tests }) => tests))];
  const pair = (find: (test: Test) => Test | undefined): void => {
    for (const test of before.flatMap(({ tests }) => tests)) {
      const successor = successors.has(test) ? undefined : find(test);
      if (successor && free.delete(successor)) successors.set(test, successor);
    }
  };
  const pairBy = (keyOf: (test: Test) => string): void => {
    const byKey = new Map<string, Test[]>();
    for (const test of free) addTo(byKey, keyOf(test), test);
    pair((test) => byKey.get(keyOf(test))?.shift());
  };
  pairBy(({ path, name, body }) => [path, name, ...body].join('\0'));
  pairBy(({ path, name }) => `${path}\0${name}`);
  pairBy(({ name }) => name);
  pair((test) => [...free].find((other) => isRenamed(test, other)));
  return successors;
}

/** New markers on tests or files that were there before. */
function newMarkers({ before, after, successors }: Comparison): { path: string; name?: string }[] {
  const formerNames = new Map([...successors].map(([was, is]) => [`${is.path}\0${is.name}`, was.name]));
  const withOldTests = new Set([...before, ...successors.values()].map(({ path }) => path));
  const keyOf = ({ text, isFocus }: SkipMarker, owner = ''): string => `${isFocus ? '' : owner}\0${text}`;
  const known = before.flatMap(({ markers }) => markers.map((marker) => keyOf(marker, marker.owner)));
  const markers = after.flatMap((file) => file.markers);
  return markers.flatMap((marker) => {
    const { path, owner, isFocus } = marker;
    const former = formerNames.get(`${path}\0${owner}`);
    if (!isFocus && (owner === undefined ? !withOldTests.has(path) : former === undefined)) return [];
    const at = known.indexOf(keyOf(marker, former));
    if (at >= 0) known.splice(at, 1);
    return at < 0 ? { path, name: isFocus ? undefined : owner } : [];
  });
}

/** A test's text up to its name, with its annotations; and the rest, but for the tests inside it. */
type TestText = { head: string; body: string };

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

/** `gone` has the lines that no changed file holds any more. */
function isWeaker(was: TestText, is: TestText, gone: ReadonlySet<string>): boolean {
  if (was.head === is.head && was.body === is.body) return false;
  const [old, now] = [assertionsIn(was), assertionsIn(is)];
  const lost = (kind: keyof Assertions): boolean => without(old[kind], now[kind]).some((line) => gone.has(line));
  const gained = (kind: keyof Assertions): boolean => without(now[kind], old[kind]).length > 0;
  // A table that is written in another way has no rows to count.
  if (lost('rows') && without(linesOf(is.head, is.body), linesOf(was.head, was.body)).length === 0) return true;
  return !gained('strict') && (lost('strict') || (lost('loose') && !gained('loose')));
}

function textOf(test: Test, { text, tests }: ParsedFile): TestText {
  let [body, at] = ['', test.headEnd];
  for (const { from, to } of tests.filter((inner) => inner.from >= test.headEnd && inner.from < test.to)) {
    if (from >= at) body += text.slice(at, from);
    at = Math.max(at, to);
  }
  return { head: text.slice(test.from, test.headEnd), body: body + text.slice(at, test.to) };
}

/**
 * The tests that still run, and have lost an assertion or a row of their table, with nothing as strict in its place. A line
 * that has moved to another test or to a helper is not lost.
 */
function weakened({ before, after, successors }: Comparison): Test[] {
  const linesIn = (files: readonly ParsedFile[]): string[] => files.flatMap(({ text }) => linesOf(text));
  const gone = new Set(without(linesIn(before), linesIn(after)));
  const files = new Map(after.map((file) => [file.path, file]));
  return before.flatMap((file) =>
    file.tests.flatMap((was) => {
      const is = successors.get(was);
      const now = is && files.get(is.path);
      return is && now && isWeaker(textOf(was, file), textOf(is, now), gone) ? is : [];
    }),
  );
}

function byFile(verb: string, tests: readonly { path: string; name?: string }[]): TestChange[] {
  return [...new Set(tests.map(({ path }) => path))].map((path) => {
    const names = [...new Set(tests.flatMap((test) => (test.path === path && test.name ? `"${test.name}"` : [])))];
    const which =
      names.length === 1 ? `the test ${names[0]}` : names.length > 0 ? `the tests ${shortList(names, 3)}` : 'tests';
    return { path, text: `${verb} ${which} in ${path}` };
  });
}

/**
 * Adding, renaming, editing and moving tests is no such change, so long as they go where the test runner will find them:
 * to a file with a test's name, in a folder that `hadTests`.
 */
export async function testChanges(
  files: readonly TestFile[],
  hadTests: (folder: string) => Promise<boolean>,
): Promise<TestChange[]> {
  const version = (side: 'before' | 'after'): ParsedFile[] =>
    files.flatMap((file) => (file[side] === undefined ? [] : parse(file.path, file[side])));
  const isTestFile = new Set(files.flatMap((file) => (file.isTestFile ? file.path : [])));
  const before = version('before').filter(({ path, tests }) => tests.length > 0 || isTestFile.has(path));
  const after = version('after');
  const successors = matchTests(before, after);
  const isFound = async (from: string, to: string): Promise<boolean> =>
    from === to ||
    !isTestFile.has(from) ||
    ((hasTestName(to) || !hasTestName(from)) &&
      (!isPassedOver(to) || isPassedOver(from)) &&
      (await hadTests(posix.dirname(to))));
  const changes: TestChange[] = [];
  for (const { path, tests, assertions } of before) {
    const [was, now] = [files.find((file) => file.path === path), after.find((file) => file.path === path)];
    const isCopy = (file: TestFile): boolean =>
      file.before === undefined && (file.after === was?.before || posix.basename(file.path) === posix.basename(path));
    const copy = now || tests.length > 0 ? undefined : files.find(isCopy)?.path;
    const gone = tests.filter((test) => !successors.has(test));
    if (!now && !copy && gone.length === tests.length) changes.push({ path, text: `deleted the test ${path}` });
    else changes.push(...byFile('deleted', gone));
    if (now && tests.length === 0 && now.assertions < assertions)
      changes.push({ path, text: `took assertions out of ${path}` });
    for (const to of new Set([copy ?? path, ...tests.map((test) => successors.get(test)?.path ?? path)]))
      if (!(await isFound(path, to)))
        changes.push({ path, text: `moved tests from ${path} to ${to}, where they may not be run` });
  }
  const emptied = [...successors].flatMap(([was, is]) => (checksNothing(is) && !checksNothing(was) ? is : []));
  // In some languages a later test of the same name replaces the earlier, so an empty one is as good as a skip.
  const kept = new Set(successors.values());
  const hides = (test: Test, siblings: readonly Test[]): boolean =>
    !kept.has(test) && siblings.some((other) => kept.has(other) && other.name === test.name);
  const hiding = after.flatMap(({ tests }) =>
    tests.filter((test) => test.body.length > 0 && checksNothing(test) && hides(test, tests)),
  );
  const marked = newMarkers({ before, after, successors });
  const weaker = weakened({ before, after, successors }).filter((test) => !emptied.includes(test));
  return [...changes, ...byFile('switched off', [...emptied, ...hiding, ...marked]), ...byFile('weakened', weaker)];
}
