// One use of every tool, command and dashboard view, in an order in which each works. `serve`, `ui` and `guard` have
// cases of their own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, write } from './projects.mjs';

const items = [{ title: 'First' }, { title: 'Second' }, { title: 'Third' }, { title: 'Fourth' }];

/** Work on a parallel phase, so that the base stays in the root. */
async function started({ tool }, phase_id) {
  const { workspace } = await tool('start_phase', { phase_id });
  write(workspace, `src/${phase_id}.js`, 'export const v = 1;\n');
}

async function reads({ tool, command, view }) {
  await tool('get_project_state');
  await tool('get_phase', { phase_id: 'p1' });
  await tool('get_history');
  await tool('rewind', { to: 'first', dry_run: true });
  await tool('revert_phase', { phase_id: 'p5', dry_run: true });
  await tool('archive', { dry_run: true });
  for (const name of ['status', 'graph', 'validate', 'doctor', 'report', 'audit', 'audit verify']) await command(name);
  for (const name of ['show', 'diff', 'audit replay --dry-run']) await command(name, 'p1');
  for (const name of ['', ' tree', ' info', ' export', ' list', ' prune --dry-run']) await command(`history${name}`);
  await command('history compare', 'first');
  await command('audit --path', 'src/d0');
  await command('audit reseal --dry-run');
  await command('export --format', 'json');
  await command('rewind --dry-run', 'first');
  await command('revert --dry-run', 'p5');
  for (const name of ['board', 'landing_queue', 'audit', 'turns', 'report']) await view(name);
  for (const name of ['checks', 'log']) await view(name, { phase_id: 'p1' });
  const panel = await view('panel', { phase_id: 'p1' });
  await view('patch', { phase_id: 'p1', id: panel.changes.committed[0].id });
}

async function planByTools({ tool }) {
  await tool('add_phases', { phases: ['a', 'b', 'c'].map((id) => ({ id, name: id, parallel: true })) });
  await tool('update_phase', { phase_id: 'a', description: 'Changed.' });
  await tool('revise_plan', { action: 'rename', phase_id: 'c', to: 'd' });
  await tool('set_approval', { phase_id: 'a', approval_status: 'approved' });
  await tool('ask_person', { phase_id: 'd', question: 'Which?' });
  await tool('checkpoint', { label: 'by-tool' });
}

async function workByTools(use) {
  await started(use, 'a');
  await use.tool('commit_phase', { phase_id: 'a', commit_message: 'Change' });
  await use.tool('complete_phase', { phase_id: 'a', summary: 'Done.' });
  await started(use, 'b');
  await use.tool('fail_phase', { phase_id: 'b', error_log: 'No.' });
}

async function planByCommands({ command, root }) {
  await command('answer', 'd', 'That one');
  await command('ask', 'd', 'And now?');
  for (const id of ['e', 'f', 'g', 'h']) await command('add --parallel', id, id);
  await command('update --description', 'Changed.', 'e');
  await command('split', 'h', 'h1', 'h2');
  await command('rename', 'h1', 'i');
  await command('move', 'i');
  await command('remove', 'h2');
  await command('approve', 'e');
  await command('deny --note', 'No.', 'i');
  await command('checkpoint', 'by-command');
  write(root, '.git/tasks.md', '## One\n\nDo it.\n\n## Two\n\nDo that.\n');
  await command('import', '.git/tasks.md');
}

async function workByCommands({ command, root }) {
  const { workspace } = await command('start', 'e');
  write(workspace, 'src/e.js', 'export const v = 1;\n');
  await command('commit -m', 'Change', 'e');
  await command('complete -s', 'Uses the word hunter22.', 'e');
  for (let attempt = 0; attempt < 3; attempt++) {
    await command('start', 'f');
    await command('fail -e', 'No.', 'f');
  }
  await command('unlock', 'f');
  await command('audit redact', 'e', 'hunter22');
  await command('revert', 'e');
  await command('rewind', 'by-command');
  write(root, 'PLAN.md', '---\nphases: [\n---\n');
  await command('restore');
  await command('merge-driver --install');
  await command('history new');
  await command('history continue', (await command('history list')).sessions.at(-1).id);
}

/** `prefix` is that of the review tools: our own, or Oboe's. */
async function reviewByTools({ tool, view }, prefix) {
  const use = (name, args) => tool(`${prefix}_${name}`, args);
  const { session_file } = await use('create', { title: prefix, items });
  const inSession = (name, args) => use(name, { session_file, ...args });
  await use('list_sessions');
  for (const name of ['session_status', 'next', 'list_items']) await inSession(name);
  for (const name of ['get_item', 'mark_in_progress']) await inSession(name, { item_id: '1' });
  await view('item', { phase_id: (await inSession('get_item', { item_id: '1' })).phase_id });
  await inSession('update_field', { item_id: '1', field: 'title', value: 'Changed' });
  await inSession('set_approval', { item_id: '1', approval_status: 'approved' });
  await inSession('mark_blocked', { item_id: '2', blocker: 'Waits.' });
  if (prefix === 'oboe') await inSession('mark_deferred', { item_id: '3' });
  await inSession('merge_items', { items: [{ title: 'Fifth' }] });
  const child = await use('create_child_session', {
    parent_session_file: session_file,
    title: `${prefix} child`,
    items: items.slice(0, 1),
  });
  const child_session_file = child.child_session_file ?? child.session_file;
  await use('mark_skip', { session_file: child_session_file, item_id: '1' });
  await use('complete_child_session', { child_session_file });
  for (const item_id of ['1', '2', '3', '4', '5']) await inSession('mark_complete', { item_id, resolution: 'Done.' });
  await inSession('complete_session');
  if (prefix !== 'oboe') return;
  await inSession('get_session');
  await use('cancel_session', { session_file: (await use('create', { title: 'Unwanted', items })).session_file });
  await use('trim_sessions', { dry_run: true });
}

async function reviewByCommands({ command, root }) {
  write(root, '.git/items.json', JSON.stringify(items.slice(0, 1)));
  const file = ['-i', '.git/items.json'];
  await command('obo create', '-s', 'by-hand', '--title', 'By hand', ...file);
  await command('obo merge', ...file);
  for (const name of ['sessions', 'status', 'list', 'next', 'review']) await command(`obo ${name}`);
  for (const name of ['show', 'in-progress', 'approve']) await command(`obo ${name}`, '1');
  await command('obo update', '1', 'title', 'Changed');
  await command('obo block', '2', 'Waits.');
  await command('obo create-child', '--child-session', 'nested', '--title', 'Nested', ...file);
  await command('obo skip', '1');
  await command('obo complete-child', '--child-session', 'nested');
  for (const id of ['1', '2']) await command('obo complete', id, 'Done.');
  await command('obo complete-session', '-s', 'by-hand');
}

/** One phase under `run`, and then the first exchange with a team's remote. */
async function nightAndMorning({ command, root }) {
  const plan = readFileSync(join(root, 'PLAN.md'), 'utf8');
  write(root, 'PLAN.md', plan.replace(/status: (pending|failed|blocked|deferred)/g, 'status: skipped'));
  await command('add', 'night', 'By night');
  await command('run', '--verdict', 'exit', '--', 'sh', '-c', 'echo 1 > src/night.js; echo Done.');
  await command('logs', 'night');
  await command('archive');
  await command('init');
  write(root, 'SPEC.md', '---\nremote: origin\n---\n');
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '-m', 'Share the plan');
  git(root, 'clone', '-q', '--bare', '.', '.git/origin');
  git(root, 'remote', 'add', 'origin', join(root, '.git/origin'));
  await command('sync');
}

/** `use` has the project's `root`, and times each `tool`, `command` and `view`. */
export async function tour(use) {
  await reads(use);
  await planByTools(use);
  await workByTools(use);
  await planByCommands(use);
  await workByCommands(use);
  for (const prefix of ['obo', 'oboe']) await reviewByTools(use, prefix);
  await reviewByCommands(use);
  await nightAndMorning(use);
}
