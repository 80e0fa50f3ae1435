import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { env, repository, tasks, write } from './projects.mjs';

const folder = process.env.PHASELINE_PEERS ?? join(tmpdir(), 'phaseline-bench-peers');
const modules = join(folder, 'node_modules');

function versionOf(name) {
  return JSON.parse(readFileSync(join(modules, name, 'package.json'), 'utf8')).version;
}

function taskMaster(count) {
  const list = tasks(count).map(({ number, title, description, after }) => {
    return {
      id: number,
      title,
      description,
      status: 'pending',
      priority: 'medium',
      dependencies: after ? [after] : [],
      subtasks: [],
    };
  });
  const projectRoot = repository(10, (root) => {
    write(root, '.taskmaster/tasks/tasks.json', JSON.stringify({ master: { tasks: list, metadata: {} } }, null, 2));
    write(root, '.taskmaster/config.json', JSON.stringify({ global: { anonymousTelemetry: false } }));
  });
  const args = [join(modules, 'task-master-ai', 'dist', 'mcp-server.js')];
  return {
    name: `Task Master ${versionOf('task-master-ai')}`,
    server: { command: process.execPath, args, cwd: projectRoot, env: { ...env, TASKMASTER_SKIP_AUTO_UPDATE: '1' } },
    list: ['get_tasks', { projectRoot }],
    update: (number) => ['set_task_status', { projectRoot, id: String(number), status: 'deferred' }],
  };
}

function backlog(count) {
  const cwd = repository(10, (root) => {
    const settings = [
      'project_name: "bench"',
      'statuses: ["To Do", "In Progress", "Done"]',
      'remote_operations: false',
      'check_active_branches: false',
      'auto_commit: false',
    ];
    write(root, 'backlog/config.yml', `${settings.join('\n')}\n`);
    for (const { number, title, description, after } of tasks(count)) {
      const fields = `id: TASK-${number}\ntitle: ${title}\nstatus: To Do\nassignee: []\ncreated_date: '2026-01-01'\nlabels: []\ndependencies: [${after ? `TASK-${after}` : ''}]`;
      write(
        root,
        `backlog/tasks/task-${number} - Build-part-${number}.md`,
        `---\n${fields}\n---\n\n## Description\n\n${description}\n`,
      );
    }
  });
  return {
    name: `Backlog.md ${versionOf('backlog.md')}`,
    server: { command: process.execPath, args: [join(modules, 'backlog.md', 'cli.js'), 'mcp', 'start'], cwd, env },
    list: ['task_list', {}],
    update: (number) => ['task_edit', { id: `TASK-${number}`, status: 'In Progress' }],
  };
}

/** The peers, each with a project of `count` tasks. They are installed on first use, outside this package. */
export function peersWith(count) {
  if (!existsSync(join(modules, 'task-master-ai')) || !existsSync(join(modules, 'backlog.md'))) {
    console.error(`Installing Backlog.md and Task Master in ${folder}`);
    write(folder, 'package.json', '{"private":true}');
    const options = { cwd: folder, stdio: ['ignore', 2, 2], shell: process.platform === 'win32' };
    execFileSync('npm', ['install', '--no-audit', '--ignore-scripts', 'backlog.md', 'task-master-ai'], options);
  }
  return [taskMaster(count), backlog(count)];
}
