import { describe, expect, test } from 'vitest';
import { chooseNext } from '../../../src/features/runner/scheduler/next-phase.js';

const free = (agent) => ({ agent, isFree: true, until: 0 });
const backedOff = (agent, until) => ({ agent, isFree: false, until });
const phase = (id, more = {}) => ({
  id,
  parallel: true,
  reason: 'ready',
  workers: [free('claude')],
  misses: 0,
  ...more,
});
const choose = (open, more = {}) => chooseNext({ open, jobs: [], running: [], ...more });
const order = (open, more = {}) => choose(open, more).starts.map((start) => start.phase.id);

describe('the order of phases', () => {
  test('is that of the plan, after what an earlier job left running', () => {
    expect(order([phase('a'), phase('b'), phase('left', { reason: 'left running' })])).toEqual(['left', 'a', 'b']);
  });

  test('puts last a phase at which an agent has failed without a change', () => {
    expect(order([phase('a', { misses: 1 }), phase('b')])).toEqual(['b', 'a']);
  });
});

describe('a sequential phase', () => {
  const open = [phase('a'), phase('alone', { parallel: false }), phase('b')];

  test('may start when nothing runs', () => {
    expect(order(open)).toEqual(['a', 'alone', 'b']);
  });

  test('holds back the phases after it while others are about to end', () => {
    expect(order(open, { running: [{ alone: false, isActive: true }] })).toEqual(['a']);
  });

  test('holds nothing back for an attempt that nobody works on', () => {
    expect(order(open, { running: [{ alone: false, isActive: false }] })).toEqual(['a', 'b']);
  });

  test('lets no other start while it has a job', () => {
    expect(order([phase('a', { reason: 'left running' })], { jobs: [{ parallel: false }] })).toEqual([]);
  });

  test('is picked up when it was left running, and nothing starts beside it', () => {
    const left = phase('left', { parallel: false, reason: 'left running' });
    expect(order([phase('a'), left], { running: [{ alone: true, isActive: false }] })).toEqual(['left']);
  });
});

describe('the worker', () => {
  const agentFor = (more) => choose([phase('a', more)]).starts[0].worker.agent;

  test('is the first that is free', () => {
    expect(agentFor({ workers: [backedOff('claude', 9), free('codex'), free('gemini')] })).toBe('codex');
  });

  test('is the one that has a session on the phase', () => {
    expect(agentFor({ workers: [free('claude'), free('codex')], session: 'codex' })).toBe('codex');
  });

  test('is waited for until the first back-off ends', () => {
    const workers = [backedOff('claude', 9), backedOff('codex', 5)];
    expect(choose([phase('a', { workers })])).toEqual({ starts: [], backOffEnds: 5 });
  });

  test("also waits for the reviewer's back-off", () => {
    expect(choose([phase('a')], { reviewer: backedOff('gemini', 7) })).toEqual({ starts: [], backOffEnds: 7 });
  });
});
