import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { reconcile } from '../../../../src/features/imports/reconcile.js';
import { planOf } from '../../../support/sample-plan.js';

const named = (...names) => names.map((name, index) => ({ id: `${index + 1}`, name }));
const cart = named('Create the project', 'Cart model', 'Cart page');

describe('importing into a plan that has phases', () => {
  it('leaves what is there alone, adds what is new, and reports where they differ', () => {
    const plan = planOf([{ ...cart[0], status: 'completed' }, { id: '2', name: 'The cart model' }, cart[2]]);
    const added = { id: '4', name: 'Checkout', depends_on: ['3'] };
    expect(reconcile(plan, [...cart, added], 'cart')).toEqual({
      add: [added],
      present: ['1', '2', '3'],
      notes: [expect.stringContaining('another status: 1 (pending)'), expect.stringContaining('2 ("Cart model")')],
    });
  });

  it('prefixes all of a second feature, even the task that it starts with too', () => {
    const login = [cart[0], { id: '2', name: 'User model', depends_on: ['1'] }, { id: '3', name: 'Form', parent: '2' }];
    const { add, notes } = reconcile(planOf(cart), login, '002 Login');
    expect(add).toEqual([
      { id: '002-login-1', name: 'Create the project' },
      { id: '002-login-2', name: 'User model', depends_on: ['002-login-1'] },
      { id: '002-login-3', name: 'Form', parent: '002-login-2' },
    ]);
    expect(notes).toEqual([expect.stringContaining('1 to 002-login-1')]);
    const again = reconcile(planOf([...cart, ...add]), [...login, { id: '4', name: 'Logout' }], '002 Login');
    expect(again.add).toEqual([{ id: '002-login-4', name: 'Logout' }]);
  });

  it('does not drop a task whose id a phase of the plan has taken since', () => {
    const plan = planOf([...cart, { id: '4', name: 'Fix the build' }]);
    expect(reconcile(plan, [...cart, { id: '4', name: 'Checkout' }], 'cart').add).toEqual([
      { id: 'cart-4', name: 'Checkout' },
    ]);
  });

  it('knows renumbered tasks by their text', () => {
    const { add, present } = reconcile(planOf(cart), named('Research', ...cart.map(({ name }) => name)), 'cart');
    expect(add).toEqual([{ id: 'cart-1', name: 'Research' }]);
    expect(present).toEqual(['1', '2', '3']);
  });

  it('accounts for every task, and adds nothing the second time', () => {
    const phase = fc.record({
      id: fc.constantFrom('1', '2', '3', '4', '5', 's-1', 's-2'),
      name: fc.constantFrom('a', 'b', 'c', 'a b', 'a c', 'd e f'),
    });
    const imports = fc.array(fc.uniqueArray(phase, { selector: ({ id }) => id }), { maxLength: 4 });
    const property = fc.property(imports, (lists) => {
      const phases = [];
      for (const list of lists) {
        const { add, present } = reconcile(planOf(phases), list, 's');
        expect(add.length + present.length).toBe(list.length);
        phases.push(...add);
        expect(planOf(phases).byId.size).toBe(phases.length);
        expect(reconcile(planOf(phases), list, 's').add).toEqual([]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
