import { getNodeValue, type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import type { Json } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import { describeProblem, Refusal } from '../model/refusal.js';
import { decodeText } from '../model/text/encoding.js';

const LENIENT = { allowTrailingComma: true };

const CAUSES: Record<ReturnType<typeof printParseErrorCode>, string> = {
  InvalidSymbol: 'this is not JSON; keys and text need straight double quotes',
  InvalidNumberFormat: 'this is not a number',
  PropertyNameExpected: 'a key in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a ":" is missing',
  CommaExpected: 'a "," is missing before this',
  CloseBraceExpected: 'a closing "}" is missing',
  CloseBracketExpected: 'a closing "]" is missing',
  EndOfFileExpected: 'there is more text after the end of the JSON',
  InvalidCommentToken: 'this is not a comment',
  UnexpectedEndOfComment: 'the comment is never closed',
  UnexpectedEndOfString: 'the text has no closing quote on its line',
  UnexpectedEndOfNumber: 'the number is cut short',
  InvalidUnicode: '\\u needs four hex digits',
  InvalidEscapeCharacter: 'a backslash inside text must be doubled',
  InvalidCharacter: 'a tab or control character inside text must be escaped',
  '<unknown ParseErrorCode>': 'this is not JSON',
};

/** A refusal that points at a place in an input file. Lines and columns count from 1. */
export function malformed(file: string, line: number, column: number, cause: string): Refusal {
  const message = describeProblem({ file, line, column, message: `${cause}.` });
  return new Refusal('INVALID_ARGUMENT', message, `Fix ${file} there and try again.`, { file, line, column });
}

export function checkInputSize(file: string, bytes: number): void {
  if (bytes <= LIMITS.controlFileBytes) return;
  const limit = `${LIMITS.controlFileBytes / 1024 / 1024} MB`;
  throw new Refusal('LIMIT_EXCEEDED', `${file} is larger than ${limit}.`, 'Split it into smaller files.');
}

/** The syntax tree, with offsets into `text`. */
export function jsonTree(file: string, text: string): Node {
  // The parser recurses, so the depth is checked on a first pass that can stop early.
  let depth = 0;
  const enter = (): void => {
    if (++depth <= LIMITS.yamlDepth) return;
    throw new Refusal('LIMIT_EXCEEDED', `${file} is nested more than ${LIMITS.yamlDepth} deep.`, 'Flatten it.');
  };
  const leave = (): number => depth--;
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError(code, offset, _length, line, column) {
        let cause = CAUSES[printParseErrorCode(code)];
        if (text.startsWith('<<<<<<<', offset)) cause = 'a merge conflict is not resolved';
        if (text.trim() === '') cause = 'the file is empty';
        throw malformed(file, line + 1, column + 1, cause);
      },
    },
    LENIENT,
  );
  return parseTree(text, [], LENIENT) as Node;
}

/** Reads JSON as people save it: with a BOM, in UTF-16, with comments and trailing commas. */
export function readJson(file: string, bytes: Buffer): Json {
  checkInputSize(file, bytes.length);
  // The clone turns the parser's prototype-less objects into plain ones, and keeps `__proto__` an ordinary key.
  return structuredClone(getNodeValue(jsonTree(file, decodeText(file, bytes).text)));
}
