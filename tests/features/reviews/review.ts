import { Repo } from '../../support/repo.js';

/** A repository with the session `review`, and `obo`, which calls a tool about that session. */
export async function openReview(items, { family = 'obo', agent: options = {}, ...setting } = {}) {
  const repo = Repo.create({ phases: [{ id: 'setup', status: 'completed' }], ...setting });
  const agent = await repo.agent({ ...options, args: family === 'oboe' ? ['--tools', 'oboe'] : [] });
  const listed = items.map((item) => (typeof item === 'string' ? { title: item } : item));
  await agent.call(`${family}_create`, { title: 'Findings', items: listed, session_filename: 'review.json' });
  const about = (method) => (tool, args) =>
    agent[method](`${family}_${tool}`, { session_file: 'review.json', ...args });
  return { repo, agent, obo: about('call'), refused: about('refused') };
}

export function logLines(repo, id) {
  return repo
    .read('AGENTS.md')
    .split('\n')
    .filter((line) => line.includes(`\`${id}\``));
}
