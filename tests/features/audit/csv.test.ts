import { describe, expect, it } from 'vitest';
import { toCsv } from '../../../src/platform/csv.js';

describe('toCsv', () => {
  it('quotes separators, quotes and line ends', () => {
    expect(toCsv([['a,b', 'say "hi"', 'one\ntwo', 'x;=1', ''], ['план']])).toBe(
      '"a,b","say ""hi""","one\ntwo","x;=1",\r\nплан\r\n',
    );
  });

  it.each(['=1+1', '+1', '-rf', '@SUM(A1)', '  =1', '＝1'])('keeps %j from being a formula', (cell) => {
    expect(toCsv([[cell]])).toBe(`'${cell}\r\n`);
  });

  it('drops terminal escapes before it looks for a formula', () => {
    expect(toCsv([['\x1b[0m=1']])).toBe("'=1\r\n");
  });
});
