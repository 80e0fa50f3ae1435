import { writeFile } from '../support/repo.js';
import { meetClient } from './client.js';
import { tellStory } from './story.js';

const write = (file_path, content) => ({ name: 'write_file', input: { file_path, content } });
const shell = (command, dir_path) => ({ name: 'run_shell_command', input: { command, dir_path } });

tellStory({
  agent: 'gemini',
  model: 'gemini-2.5-flash',
  write,
  shell,
  unguarded: (repo) => ['--', '--yolo', '--include-directories', repo.root],
});

meetClient({
  agent: 'gemini',
  command: ['gemini', '--approval-mode', 'auto_edit', '-o', 'stream-json'],
  guarded: ['gemini', '--approval-mode', 'yolo', '-o', 'stream-json'],
  trust: (repo) =>
    writeFile(`${repo.env.HOME}/.gemini/trustedFolders.json`, JSON.stringify({ [repo.root]: 'TRUST_FOLDER' })),
  withholds: true,
  call: (name, input) => ({ name: `mcp_phaseline_${name}`, input }),
  read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  shellIn: (folder, line) => shell(line, folder),
  write,
  shell,
});
