import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

/** A schema and every schema inside it. */
function within(schema) {
  return [schema, ...[...Object.values(schema.properties ?? {}), schema.items ?? []].flat().flatMap(within)];
}

test.each(['all', 'oboe'])('the %s tools keep to the schemas that every client takes', async (set) => {
  const { client } = await Repo.create().agent({ args: ['--tools', set] });
  const { tools } = await client.listTools();

  expect(tools.length).toBeGreaterThan(0);
  expect(tools.length).toBeLessThanOrEqual(40);
  for (const { name, description, inputSchema, outputSchema, annotations } of tools) {
    expect(description, name).toBeTruthy();
    expect(outputSchema, name).toBeUndefined();
    expect(annotations.readOnlyHint, name).toBeTypeOf('boolean');
    expect(inputSchema.type, name).toBe('object');
    for (const schema of within(inputSchema)) {
      const unportable = ['$schema', '$ref', 'anyOf', 'oneOf', 'allOf', 'nullable'].filter((key) => key in schema);
      expect(unportable, name).toEqual([]);
      expect(['string', 'integer', 'number', 'boolean', 'array', 'object'], name).toContain(schema.type);
      if (schema.type === 'array') expect(schema.items, name).toBeDefined();
    }
  }
});

test('the list of the core tools is under 9 KB', async () => {
  const { client } = await Repo.create().agent({ args: ['--tools', 'core'] });
  const list = await client.listTools();

  expect(list.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['revise_plan', 'ask_person', 'revert_phase']),
  );
  expect(Buffer.byteLength(JSON.stringify(list))).toBeLessThan(9000);
});

test('annotations tell reads from writes that discard work, and instructions say where to begin', async () => {
  const { client } = await Repo.create().agent({ args: ['--tools', 'core'] });
  const hints = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool.annotations]));

  expect(hints).toMatchObject({
    get_project_state: { readOnlyHint: true },
    get_phase: { readOnlyHint: true },
    commit_phase: { readOnlyHint: false, destructiveHint: false },
    fail_phase: { readOnlyHint: false, destructiveHint: true },
    set_approval: { idempotentHint: true },
  });
  expect(Object.keys(hints).filter((name) => name.startsWith('obo'))).toEqual([]);
  expect(client.getInstructions()).toContain('get_project_state');
  await expect(client.callTool({ name: 'start_phse', arguments: {} })).rejects.toThrow(/start_phase/);
});

test('the files, the report and each phase are resources, and nothing else is', async () => {
  const repo = Repo.create({ phases: [{ id: 'api/v1 é', description: 'Serve it' }], rules: { name: 'shop' } });
  const { client } = await repo.agent();
  const read = async (uri) => (await client.readResource({ uri })).contents[0].text;
  const { resources } = await client.listResources();

  expect(resources.map(({ name }) => name).sort()).toEqual(['AGENTS.md', 'PLAN.md', 'SPEC.md', 'api/v1 é', 'report']);
  expect(await read('phaseline://PLAN.md')).toBe(repo.read('PLAN.md'));
  expect(await read('phaseline://report')).toBe(repo.cli(['report']).stdout);
  expect(JSON.parse(await read(resources.at(-1).uri))).toMatchObject({ id: 'api/v1 é', brief: 'Serve it' });
  await expect(read('phaseline://README.md')).rejects.toMatchObject({ code: -32002 });
  await expect(read('phaseline://phase/none')).rejects.toMatchObject({ code: -32002 });
});

test('each prompt uses its argument, and names only tools that exist', async () => {
  const { client } = await Repo.create().agent();
  const tools = (await client.listTools()).tools.map(({ name }) => name);
  const { prompts } = await client.listPrompts();

  expect(prompts.map(({ name }) => name)).toEqual(['plan_spec', 'work_next_phase', 'review_one_by_one']);
  for (const { name, arguments: wanted } of prompts) {
    const { text } = (await client.getPrompt({ name, arguments: { [wanted[0].name]: 'checkout' } })).messages[0]
      .content;
    expect(text).toContain('checkout');
    expect(tools).toEqual(expect.arrayContaining(text.match(/\b(obo_\w+|\w+_phases?|get_\w+)\b/g)));
  }
});
