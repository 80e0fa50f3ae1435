import { meetClient } from './client.js';
import { tellStory } from './story.js';

const write = (filePath, content) => ({ name: 'write', input: { filePath, content } });
const shell = (command) => ({ name: 'bash', input: { command, description: 'A command' } });

tellStory({
  agent: 'opencode',
  model: 'anthropic/claude-haiku-4-5',
  price: 0.0066,
  write,
  shell,
  unguarded(repo) {
    repo.env.OPENCODE_PERMISSION = JSON.stringify({ bash: 'allow', external_directory: 'allow' });
    return [];
  },
});

meetClient({
  agent: 'opencode',
  command: ['opencode', 'run', '--format', 'json'],
  call: (name, input) => ({ name: `phaseline_${name}`, input }),
  read: (filePath) => ({ name: 'read', input: { filePath } }),
  write,
});
