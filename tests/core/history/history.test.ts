import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { lineTo } from '../../../src/core/history/tree.js';
import { entryInput, newHistory } from './fixture.js';

afterEach(() => vi.useRealTimers());

describe('turns', () => {
  test('reading and preparing write nothing', () => {
    const { dir, history } = newHistory();
    history.prepare(entryInput('one'));
    const answers = [history.head(), history.latestCapsule(), history.tree(), history.recentEntries(5)];
    expect(answers).toEqual([undefined, undefined, undefined, undefined]);
    expect(history.listSessions()).toEqual([]);
    expect(existsSync(dir)).toBe(false);
  });

  test('a turn is its call and its result, and reads back as given', () => {
    const { history, add, records } = newHistory();
    const first = add('one');
    const kept = {
      changes: [
        { id: 'a', before: { status: 'in_progress', note: null }, after: { status: 'completed', note: 'x\n\u2028' } },
      ],
      base: 'b1',
      landed: { phase: 'a', commit: 'c1' },
      decisions: ['a scores highest'],
    };
    const second = add('two', {
      ...kept,
      checkpoint: { label: 'v1', capsule: 'note', model: 'm', tokens: { input: 3 } },
    });

    const [meta, ...rest] = records();
    expect(meta).toMatchObject({ type: 'meta', sessionId: expect.stringMatching(/^[0-9a-f]{12}$/), model: null });
    expect(rest.map(({ type, turnId, parentTurnId }) => [type, turnId, parentTurnId])).toEqual([
      ...['user', 'assistant', 'tool_result'].map((type) => [type, first, null]),
      ...['user', 'assistant', 'loop_decision', 'checkpoint', 'capsule', 'tool_result'].map((type) => [
        type,
        second,
        first,
      ]),
    ]);
    expect(history.tree()).toMatchObject({ session: meta.sessionId, head: second, model: 'm' });
    expect(history.tree().entries[1]).toMatchObject({
      ...entryInput('two', kept),
      parent: first,
      checkpoints: ['v1'],
      capsules: [{ text: 'note', label: 'v1' }],
      tokens: { input: 3 },
    });
  });

  test('a refusal is recorded and moves nothing', () => {
    const { history, add, refuse } = newHistory();
    refuse();
    expect(history.head().entry).toBeUndefined();
    const turn = add('one');
    refuse(['a is locked']);
    refuse();
    expect(history.head().entry).toBe(turn);
    expect(history.tree().entries).toMatchObject([{ id: turn, decisions: [] }]);
    expect(history.tree().statuses.map(({ error }) => error.code)).toEqual(Array(3).fill('PHASE_LOCKED'));
  });

  test('long arguments and results are cut, changes and capsules never', () => {
    const { history, add, file } = newHistory();
    const long = '😀'.repeat(600_000);
    const phases = Array.from({ length: 10_000 }, (_, id) => ({ id, name: long }));
    add('one', { args: { phases, phase_id: 'a' }, result: { ...phases } });
    expect(statSync(file()).size).toBeLessThan(12_000);
    expect(history.tree().entries[0].args.phase_id).toBe('a');
    add('two', {
      changes: [{ id: 'a', before: null, after: { name: long } }],
      checkpoint: { label: 'c', capsule: long },
    });
    expect(history.latestCapsule().text === long).toBe(true);
    expect(history.recentEntries(1).entries[0].changes[0].after.name === long).toBe(true);
  });

  test('a directory that is a file reads as empty and refuses writes', () => {
    const { dir, history, add } = newHistory();
    writeFileSync(dir, 'mine');
    expect(history.head()).toBeUndefined();
    expect(() => add('one')).toThrow(expect.objectContaining({ code: 'WRITE_FAILED' }));
    expect(readFileSync(dir, 'utf8')).toBe('mine');
  });

  test('a parent that does not exist is refused', () => {
    const { history, add } = newHistory();
    add('one');
    expect(() => history.prepare(entryInput('rewind', { parent: 'nope' }))).toThrow(/has no turn nope/);
  });

  test('a capsule stays with its line, or with its phase', () => {
    const { history, add, note } = newHistory();
    const early = note('early');
    note('for api', 'api');
    const late = note('late');
    add('rewind', { parent: early });
    expect(history.tree().entries.at(-1)).toMatchObject({ parent: early, abandoned: late });
    expect(history.latestCapsule()).toEqual({
      text: 'early',
      label: 'early',
      turn: early,
      timestamp: expect.any(String),
    });
    expect(history.latestCapsule('api').text).toBe('for api');
    expect(history.latestCapsule('ui')).toBeUndefined();
    add('redo', { parent: late });
    expect(history.latestCapsule().text).toBe('late');
  });

  test('answers from the end of the file equal those from the whole, also after an editor moved every line', () => {
    const step = fc.tuple(fc.constantFrom('turn', 'note', 'phase', 'phase', 'rewind', 'refuse', 'tear'), fc.nat(20));
    const edits = [
      (text) => text,
      (text) => `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`,
      (text) => text.replace(/^ +/gm, ''),
    ];
    const check = (steps, edit) => {
      const { history, add, note, refuse, file } = newHistory();
      const ids = [add('first')];
      for (const [index, [kind, n]] of steps.entries()) {
        if (kind === 'refuse') refuse(['why']);
        else if (kind === 'tear') appendFileSync(file(), '{"type":"status","args":"'.padEnd(n * 100, 'x'));
        else if (kind === 'turn') ids.push(add('turn'));
        else if (kind === 'rewind') ids.push(add('rewind', { parent: ids[n % ids.length] }));
        else ids.push(note(`note ${index}`, kind === 'phase' ? `p${n}` : undefined));
      }
      writeFileSync(file(), edit(readFileSync(file(), 'utf8')));
      const tree = history.tree();
      const latest = (turns, phase) =>
        turns.flatMap((turn) => turn.capsules).findLast((one) => one.phase === phase)?.text;
      expect(tree.entries.map(({ id }) => id)).toEqual(ids);
      expect(history.recentEntries(5)).toEqual({
        damaged: tree.damagedLines.length > 0 && expect.any(Boolean),
        session: tree.session,
        head: ids.at(-1),
        total: ids.length,
        entries: tree.entries.slice(-5),
      });
      expect(history.latestCapsule()?.text).toBe(latest(lineTo(tree, tree.head)));
      for (let n = 0; n <= 20; n++) expect(history.latestCapsule(`p${n}`)?.text).toBe(latest(tree.entries, `p${n}`));
    };
    fc.assert(fc.property(fc.array(step, { maxLength: 80, size: 'max' }), fc.constantFrom(...edits), check), {
      seed: 5,
      numRuns: 60,
    });
  });
});

describe('after a crash', () => {
  test.each([0, 1])(
    'appending again completes a write cut at any byte, with %i turns before it',
    (earlier) => {
      const { history, add, file, records } = newHistory();
      const before = earlier ? add('earlier') : undefined;
      const turn = history.prepare(entryInput('é', { checkpoint: { label: 'c', capsule: 'note' } }));
      history.append(turn);
      const [path, whole, expected] = [file(), readFileSync(file()), records()];
      for (let cut = turn.offset; cut <= whole.length; cut++) {
        rmSync(path);
        writeFileSync(path, whole.subarray(0, cut));
        expect(history.head().entry).toBe(cut < whole.length - 1 ? before : turn.turnId);
        if (earlier) expect(history.tree().head).toBe(history.head().entry);
        history.append(turn);
        history.append(turn);
        expect(records()).toEqual(expected);
      }
    },
    30_000,
  );

  test('appending again changes nothing after later turns and sessions', () => {
    const { history, add, file } = newHistory();
    const turn = history.prepare(entryInput('one'));
    history.append(turn);
    add('two');
    const [path, text] = [file(), readFileSync(file(), 'utf8')];
    const session = history.startSession();
    history.append(turn);
    expect(readFileSync(path, 'utf8')).toBe(text);
    expect(history.head().session).toBe(session);
  });
});

describe('sessions', () => {
  test('are started, listed and continued, with or without the pointer file', () => {
    const { dir, history, add } = newHistory();
    const turn = add('one');
    const first = history.head().session;
    const second = history.startSession('m');
    rmSync(join(dir, 'current-session'));
    expect(history.head()).toEqual({ session: second, entry: undefined });
    expect(history.listSessions()).toMatchObject([
      { id: second, current: true, model: 'm', turns: 0 },
      { id: first, current: false, turns: 1, label: 'one' },
    ]);
    expect(history.listSessions(1)).toHaveLength(1);
    expect(history.continueSession(first.slice(0, 8))).toBe(first);
    writeFileSync(join(dir, 'current-session'), 'rubbish');
    expect(history.head()).toEqual({ session: first, entry: turn });
    expect(() => history.continueSession('../x')).toThrow('There is no history session "../x".');
  });

  test("pruning spares the current session, recent ones and other people's files", () => {
    const { dir, history } = newHistory();
    vi.useFakeTimers({ now: new Date('2020-01-01'), toFake: ['Date'] });
    const old = history.startSession();
    vi.setSystemTime(new Date('2020-03-01'));
    const [recent, current] = [history.startSession(), history.startSession()];
    const foreign = join(dir, 'aaaaaaaaaaaa.jsonl');
    writeFileSync(foreign, '{"type":"meta","created":"2001-01-01"}\n');
    expect(history.prune(new Date('2020-02-01'), true)).toMatchObject([{ id: old }]);
    expect(history.prune(new Date('2020-02-01'))).toMatchObject([{ id: old }]);
    expect(history.prune(new Date('2030-01-01'))).toMatchObject([{ id: recent }]);
    expect(history.listSessions()).toMatchObject([{ id: current }]);
    expect(existsSync(foreign)).toBe(true);
  });
});
