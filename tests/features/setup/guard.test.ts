import { spawnSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';

const files = { 'src/a.js': 'a\n', '.gitignore': '*.log\ndist/\n' };
const create = (more = {}) => Repo.create({ phases: ['one', { id: 'side', parallel: true }], files, ...more });
const hook = (repo, tool_name, tool_input, cwd = repo.root) =>
  repo.cli(['guard'], { input: JSON.stringify({ cwd, tool_name, tool_input }) });

/** The inputs that the guard stops. It must not stumble over any. */
function stoppedBy(judge) {
  return (inputs) =>
    inputs.filter((input) => {
      const { status, stderr } = judge(input);
      if (status !== 2) {
        expect(status, input).toBe(0);
        expect(stderr, input).toBe('');
      }
      return status === 2;
    });
}
const edits = (repo, paths) => stoppedBy((path) => hook(repo, 'Write', { file_path: repo.path(path) }))(paths);
const lines = (repo, commands, cwd) => stoppedBy((command) => hook(repo, 'Bash', { command }, cwd))(commands);

test('the guard stops an edit outside a workspace, and says where to work', () => {
  const repo = create();
  const edit = () => hook(repo, 'Edit', { file_path: repo.path('src/a.js') });
  expect(edit()).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('start_phase') });
  const { workspace } = repo.cli(['start', 'side', '--json']).json;
  expect(edit()).toMatchObject({ status: 2, stderr: expect.stringContaining(`Work in ${workspace} (phase "side"`) });
  expect(edits(repo, [join(workspace, 'src/a.js'), 'PLAN.md'])).toEqual([]);
});

describe('the guard', { tags: 'slow' }, () => {
  test("stops edits of the project's code alone", () => {
    const repo = create({ files: { ...files, 'kept.log': '' } });
    repo.git('add', '-f', 'kept.log');
    repo.write('.git/info/exclude', '[Mm]ine?.txt\n');
    const link = join(tempFolder(), 'link');
    symlinkSync(repo.root, link);
    const code = ['src/a.js', 'new/deep/b.js', 'src/PLAN.md.js', 'kept.log', `${link}/src/a.js`, 'dist.js'];
    const other = ['PLAN.md', 'SPEC.md', 'AGENTS.md', 'out.log', 'dist/x/y.js', 'mine1.txt', '.git/info/exclude'];
    expect(edits(repo, [...code, ...other, '../notes.txt', create().path('src/a.js')])).toEqual(code);

    repo.write('../ignore', '*.bak\n');
    repo.git('config', '--global', 'core.excludesFile', repo.path('../ignore'));
    expect(edits(repo, ['a.bak'])).toEqual([]);
    expect(edits(Repo.create({ files: { ...files, 'PLAN.md': '# Prose\n' } }), ['src/a.js'])).toEqual([]);
  });

  test("reads each client's events", () => {
    const repo = create();
    const patch = (...heads) => ({
      command: `*** Begin Patch\n${heads.map((head) => `*** ${head}\n+x\n`).join('')}*** End Patch`,
    });
    const events = [
      [2, 'apply_patch', patch('Update File: PLAN.md', 'Delete File: src/a.js')],
      [2, 'apply_patch', patch('Update File: PLAN.md', 'Move to: src/plan.md')],
      [0, 'apply_patch', patch('Update File: SPEC.md')],
      [2, 'Bash', { command: `apply_patch <<'EOF'\n${patch('Add File: b.js').command}\nEOF` }],
      [2, 'replace', { file_path: 'src/a.js' }],
      [2, 'NotebookEdit', { notebook_path: 'a.ipynb' }],
      [2, 'run_shell_command', { command: 'git commit', dir_path: 'src' }],
      [0, 'run_shell_command', { command: 'git commit', dir_path: '..' }],
      [0, 'Read', { file_path: 'src/a.js' }],
    ];
    expect(events.map(([, name, input]) => hook(repo, name, input).status)).toEqual(events.map(([status]) => status));
  });

  test('follows a phase from its start to its landing', () => {
    const repo = create();
    repo.cli(['start', 'one']);
    expect(edits(repo, ['src/a.js', 'b.js'])).toEqual([]);
    const leaving = [
      'git checkout main && git merge feature/one',
      'git switch - && git commit',
      'git push origin HEAD:main',
    ];
    const staying = [
      'git add -A && git commit -m main',
      'git merge main',
      'git merge --squash topic',
      'git rebase main',
      'git push -u origin HEAD',
      'git checkout main -- src && git commit',
    ];
    expect(lines(repo, [...leaving, ...staying])).toEqual(leaving);
    repo.git('switch', '-q', 'main');
    expect(edits(repo, ['src/a.js'])).toHaveLength(1);
    repo.git('switch', '-q', '-');
    repo.cli(['complete', 'one', '-s', 'Done']);

    const { workspace } = repo.cli(['start', 'side', '--json']).json;
    // As under run.
    const named = Object.assign(repo.at('.'), { env: { ...repo.env, PHASELINE_ROOT: repo.root } });
    expect(edits(named, [`${workspace}/src/a.js`, create().path('src/a.js'), 'src/a.js'])).toEqual(['src/a.js']);
    const inRoot = [`(cd ${workspace}) && git commit`, `cd ${workspace} && git -C ${repo.root} commit`];
    expect(lines(repo, [...inRoot, `cd ${workspace} && git commit`, `git -C "${workspace}" commit`])).toEqual(inRoot);
    expect(lines(repo, ['git commit', 'echo x > src/a.js', 'git branch -f main'], workspace)).toEqual([
      'git branch -f main',
    ]);
    repo.cli(['complete', 'side', '-s', 'Done']);
    expect(edits(repo, ['src/a.js', `${workspace}/src/a.js`])).toHaveLength(2);
  });

  test('stops shell lines that move the base or plainly write code, and no others', () => {
    const repo = create();
    repo.commitAll('Second');
    repo.git('config', 'alias.ci', 'commit -v');
    const moving = `git commit -am "Fix"
      npm test && GIT_AUTHOR_NAME=x /usr/bin/git -c a.b=c --no-pager commit --amend
      bash -lc 'cd src; git cherry-pick abc'
      git ci
      git merge topic
      git pull --rebase
      git rebase -i HEAD~1
      git reset --hard HEAD~1 2>&1 | tail
      git revert HEAD
      git push
      git push --force origin +topic:refs/heads/main
      git push origin --delete main
      git checkout -b x && git fetch . x:main
      git switch -c x && git rebase x main
      git checkout -B main HEAD~1
      git checkout src/a.js && git commit
      git branch -M trunk
      git update-ref -m why refs/heads/main HEAD~1
      if true; then git am < p; fi
      echo x >> src/new.js
      sed -i.bak 's/a/b/' src/a.js
      sed -i 's/a/b/' src/*.js
      rm -r s*
      grep -rl a src | xargs sed -i 's/a/b/'
      find . -name '*.js' -exec perl -pi -e 's/a/b/' {} +
      echo x | tee src/new.js
      tee src/new.js <<< x
      cp /tmp/a.js src
      git rm src/a.js
      git -C src mv a.js b.js
      git apply ../p.diff
      patch -p1 < ../p.diff
      echo x > /dev/stderr; git commit
      cd src && cd "$(git rev-parse --show-toplevel)" && rm src/a.js
      cd /tmp && cd - && git commit
      pushd /tmp; popd; git commit
      git push -u origin "$(git branch --show-current)"
      git checkout -b x && git commit && git checkout - && git merge x
      git checkout HEAD && git commit
      sudo git commit
      sudo -E -u ann git commit
      env -u GIT_DIR git commit
      command git commit
      nohup git push &
      git merge --squash topic
      git cherry-pick -n abc
      git revert --no-commit HEAD
      git cherry-pick -xn abc
      sudo -Eu ann git commit
      sudo --user ann command -p git commit
      [[ -f a ]] > src/a.js
      echo '[[' > src/a.js
      grep -F '[[ a' README.md > src/a.js; echo ' ]]'
      rm -rf src`.split(/\n\s*/);
    const safe = `git status; git log main..HEAD --oneline; git diff main > /tmp/d.patch
      git show main:src/a.js | cat 2>/dev/null
      git merge-base main HEAD
      git merge --abort
      git commit --dry-run
      git help commit; git commit --help
      git reset; git reset --hard; git reset HEAD; git reset src/a.js; git reset HEAD~1 -- src
      git fetch origin main
      git push origin topic main:backup; git push --tags; git push -n
      git branch topic main; git branch -f topic main; git branch -d topic; git branch --merged main
      git checkout -b topic && git commit -m "Work"
      git checkout -b src && git commit
      npm test |& tee out.txt; npm test > >(tee out.txt)
      git stash; git tag v1; git worktree list
      echo "git commit && git push" # git commit
      grep -rn 'git push origin main' .
      cd "$ELSEWHERE" && git commit
      cd /nowhere/at/all && git commit
      npm test > results.txt 2>&1; rm results.txt; rm -rf dist; echo x > out.log; echo x >> PLAN.md; echo x >&2
      sed -i '' 's/a/b/' PLAN.md; sed -i 's/a/b/' [P]L*.md; rm -f *.log src/*.bak *ignore
      cp /tmp/out.log .; mv /tmp/out.log src/; cp -t /tmp src/a.js; npm test | tee results.txt
      find . -name '*.log' -exec rm {} +; find /tmp/x -name src | xargs sed -i 's/a/b/'; grep -rl a src | xargs wc
      git apply --check p.diff; git rm --cached src/a.js; patch --dry-run -p1 < p.diff; patch /tmp/a.js p.diff
      echo x > /dev/stderr; sh 'a > src/a.js'
      command -v patch; if [[ $a > src/a.js ]]; then git stash pop; fi
      [[ -f a && ( $a > src/a.js ) ]]; git merge --squash --help; git cherry-pick -n -h
      sed -n 's/i/j/p' src/a.js; cp src/a.js /tmp/a.js; cat < src/a.js`.split(/\n\s*/);
    const quoting = [
      "cat > ../notes <<'EOF'\ngit commit\nEOF",
      'phaseline commit a -m "$(cat <<EOF\nSay "hi"; don\'t\ngit push\nEOF\n)"',
    ];
    const after = "cat <<EOF\nit's\nEOF\ngit commit";
    expect(lines(repo, [...moving, after, ...safe, ...quoting])).toEqual([...moving, after]);
    repo.write('new/notes.log', '');
    expect(lines(repo, ['git merge --squash topic'], repo.path('new'))).toHaveLength(1);
    rmSync(repo.path('src/a.js'));
    expect(lines(repo, ['git checkout src/a.js && git commit'])).toHaveLength(1);
  });

  test('knows the base by SPEC.md, and lets the first commit be made', () => {
    const repo = create({ files: { 'SPEC.md': '\ufeff---\r\nBase-Branch: "dev" # ours\r\n---\r\n' } });
    repo.git('branch', 'dev');
    expect(lines(repo, ['git commit', 'git switch dev; git commit'])).toEqual(['git switch dev; git commit']);
    expect(lines(create({ commit: false }), ['git add -A && git commit'])).toEqual([]);
  });

  test('keeps to one package of a monorepo, and looks into submodules', () => {
    const repo = Repo.create({ files: { 'api/PLAN.md': '---\nphases: []\n---\n', 'web/a.js': '' } });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', Repo.create().root, 'api/lib');
    expect(edits(repo, ['api/a.js', 'api/lib/README.md', 'api/PLAN.md', 'web/a.js'])).toEqual([
      'api/a.js',
      'api/lib/README.md',
    ]);
    expect(lines(repo, ['git -C api/lib commit'])).toEqual([]);
  });

  test('lets the call through when it breaks itself', () => {
    const repo = create();
    for (const input of ['', 'nonsense', 'null', '[]', '{"tool_name":"Write","tool_input":7}'])
      expect(repo.cli(['guard'], { input }).status, input).toBe(0);
    repo.write('.git/phaseline/state.json', '{');
    expect(hook(repo, 'Write', { file_path: 'src/a.js' })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('unchecked'),
    });
  });

  test("leaves another program's guard alone, and a line of ours that someone has added to", () => {
    const installed = (command) => {
      const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] };
      const repo = create({ files: { '.claude/settings.json': JSON.stringify({ hooks }) } });
      repo.cli(['init', '--client', 'claude', '--guard']);
      return JSON.parse(repo.read('.claude/settings.json')).hooks.PreToolUse.map(({ hooks }) => hooks[0].command);
    };
    const ours = expect.stringMatching(/\/dist\/cli\.js guard$/);
    expect(installed('node tools/cli.js guard')).toEqual(['node tools/cli.js guard', ours]);
    expect(installed('phaseline guard')).toEqual([ours]);
    for (const line of ['./audit.sh && phaseline guard', 'phaseline guard --root api'])
      expect(installed(line)).toEqual([line]);
  });

  test("is installed once, beside a project's own hooks, as a line that works and that fails open", () => {
    const own =
      '{\n  // ours\n  "hooks": {\n    "PreToolUse": [\n      { "matcher": "Bash", "hooks": [] } // lint\n    ]\n  }\n}\n';
    const repo = create({ files: { ...files, '.claude/settings.json': own } });
    const names = ['.claude/settings.json', '.codex/hooks.json', '.gemini/settings.json'];
    repo.cli(['init', '--guard']);
    const texts = names.map((name) => repo.read(name));
    expect(texts[0]).toContain('{ "matcher": "Bash", "hooks": [] }, // lint\n      {\n');
    repo.cli(['init', '--guard']);
    expect(names.map((name) => repo.read(name))).toEqual(texts);

    const input = JSON.stringify({ tool_name: 'Write', tool_input: { file_path: 'src/a.js' } });
    const status = (line) => spawnSync(line, { shell: true, cwd: repo.root, env: repo.env, input }).status;
    const commands = texts.map((text) => JSON.parse(/"command": (".*")/.exec(text)[1]));
    expect(commands.map(status)).toEqual([2, 2, 2]);
    expect(status(`/gone${commands[2]}`)).toBe(1);

    repo.edit(names[1], '/dist/cli.js', '/gone/dist/cli.js');
    expect(repo.cli(['doctor']).stdout).toMatch(
      /The guard in .codex\/hooks.json runs .*gone.*\n.*--client codex --guard/,
    );
    repo.cli(['init', '--guard']);
    expect(repo.read(names[1])).toBe(texts[1]);
  });
});
