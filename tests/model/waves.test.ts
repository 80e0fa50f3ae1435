import { describe, expect, it } from 'vitest';
import { criticalPath, wavesOf } from '../../src/model/dependencies.js';
import { planOf } from '../support/sample-plan.js';

const plan = planOf([
  { id: 'ship', depends_on: ['docs', 'ui', 'ui'] },
  { id: 'schema', status: 'completed' },
  { id: 'ui', depends_on: ['api'] },
  { id: 'docs', depends_on: ['schema', 'review'] },
  { id: 'api', depends_on: ['schema'], status: 'skipped' },
  { id: 'review', kind: 'session' },
]);

describe('waves and the critical path', () => {
  it('puts each phase one wave after its latest dependency, in file order, without sessions', () => {
    expect(wavesOf(plan)).toEqual([['schema'], ['docs', 'api'], ['ui'], ['ship']]);
  });

  it('finds the longest chain, of all work or of what is left', () => {
    expect(criticalPath(plan)).toEqual(['schema', 'api', 'ui', 'ship']);
    expect(criticalPath(plan, { unfinished: true })).toEqual(['ui', 'ship']);
  });

  it('has nothing to say of an empty plan', () => {
    expect(wavesOf(planOf([]))).toEqual([]);
    expect(criticalPath(planOf([]))).toEqual([]);
  });

  it('follows a chain of 50,000 phases', () => {
    const chain = planOf(Array.from({ length: 50_000 }, (_, n) => ({ id: `${n}`, depends_on: [`${n + 1}`] })));
    expect(wavesOf(chain)).toHaveLength(50_000);
    expect(criticalPath(chain).slice(-2)).toEqual(['1', '0']);
  });
});
