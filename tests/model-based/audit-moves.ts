import { expect } from 'vitest';
import { planIsWhole, rootIsFree } from './moves.js';

/** The errors that failed attempts gave, and that the log still has. */
const errorsIn = ({ repo }) => (repo.has('AGENTS.md') && repo.read('AGENTS.md').match(/\berror \d+\b/g)) || [];

function redact(world) {
  const { repo } = world;
  const text = world.pick(errorsIn(world));
  const { records } = JSON.parse(repo.cli(['audit', '--format', 'json']).stdout);
  const { id } = records.find(({ error }) => error === text);
  expect(repo.cli(['audit', 'redact', id, text, '--json']).json).toMatchObject({ redacted: [{ id }] });
  world.uncounted++;
  expect(errorsIn(world)).not.toContain(text);
  for (const each of [repo, repo.clone()]) expect(each.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
}

export const AUDIT_MOVES = {
  'redact an entry': [3, (world) => planIsWhole(world) && rootIsFree(world) && errorsIn(world).length > 0, redact],
};
