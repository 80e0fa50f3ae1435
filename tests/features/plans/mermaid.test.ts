import { describe, expect, it } from 'vitest';
import { planAsMermaid } from '../../../src/features/plans/graph.js';
import { planOf } from '../../support/sample-plan.js';

describe('the plan as a Mermaid flowchart', () => {
  it('shows waves, statuses and the critical path', () => {
    const plan = planOf([
      { id: 'db', name: 'Schema', status: 'completed' },
      { id: 'end' },
      { id: 'api', name: 'REST API', depends_on: ['db', 'end', 'review'] },
      { id: 'review', kind: 'session' },
    ]);
    expect(planAsMermaid(plan).replace(/ +classDef.*\n/g, '')).toBe(`flowchart LR
  subgraph wave1 ["Wave 1"]
    p1["db (completed)<br>Schema"]
    p2["end"]
  end
  subgraph wave2 ["Wave 2"]
    p3["api<br>REST API"]
  end
  p1 ==> p3
  p2 --> p3
  class p2,p3 pending
  class p1 completed
  class p1,p3 critical
`);
  });

  it.each([
    ['say "hi"]', 'say #34;hi#34;#93;'],
    ['<img src=x>', '#60;img src#61;x#62;'],
    ['%%{init}%%', '#37;#37;#123;init#125;#37;#37;'],
    ['a\r\nend\nb', 'a end b'],
    ['`*a*` #35;', '#96;#42;a#42;#96; #35;35#59;'],
    ['direction TB', 'direction#32;TB'],
    ['fa:fa-car $$', 'fa#58;fa-car #36;#36;'],
    ['1. 数据', '1#46; 数据'],
  ])('keeps %j as text', (text, label) => {
    expect(planAsMermaid(planOf([{ id: text }])).split('\n')[2]).toBe(`    p1["${label}"]`);
  });
});
