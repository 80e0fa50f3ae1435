import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { worksAfterInit } from './after-init.js';
import { initialised, Phase, sh } from './project.js';
import { pythonIn } from './samples.js';

const src = pythonIn('src/');
// For a list of packages, setuptools installs an import hook and no path.
const flat = pythonIn('', '\n[tool.setuptools]\npackages = ["shop"]\n');

/** Gives what `activate` would set. The venv borrows pip, setuptools and pytest, as there is no index to get them from. */
function venvWith(repo, folder, install) {
  const venv = repo.at(folder);
  sh(repo, `python -m venv --without-pip --system-site-packages ${folder}`);
  venv.write('bin/pytest', `#!${venv.path('bin/python')}\nimport pytest\nraise SystemExit(pytest.console_main())\n`);
  chmodSync(venv.path('bin/pytest'), 0o755);
  sh(repo, `${folder}/bin/python -m pip install --no-build-isolation ${install}`);
  return { VIRTUAL_ENV: venv.root, PATH: [venv.path('bin'), repo.env.PATH].join(delimiter) };
}

const active = (install) => (repo) => venvWith(repo, '../venv', install);

function notActivated(repo) {
  venvWith(repo, '.venv', '-e .');
  // Without it the tests cannot start, so they show that they ran in this venv.
  const packages = sh(repo, `.venv/bin/python -c "import site; print(site.getsitepackages()[0])"`);
  repo.write(join(packages, 'only_in_venv.py'), '');
  repo.write('tests/conftest.py', 'import only_in_venv\n');
  repo.commitAll('Need a package of the venv');
  return {};
}

describe('Python with a src layout', () => worksAfterInit(src));

describe.for(['clean', 'workspace'])('under checks: %s', (checks) => {
  const create = (sample) => initialised(sample, { parallel: true, rules: `checks: ${checks}` });

  test.for([
    ['an active venv has the root installed, with a src layout', src, active('-e .')],
    ["an active venv has the root installed by setuptools' import hook", flat, active('-e .')],
    ['an active venv has a copy of the project', src, active('.')],
    ['the root has a .venv that is not activated', src, notActivated],
    ['PYTHONPATH leads into the root', src, (repo) => ({ PYTHONPATH: repo.path('src') })],
  ])("the phase's code is what is tested when %s", async ([, sample, prepare]) => {
    const repo = create(sample);
    const [[broken, output]] = sample.breaks;
    const phase = await Phase.start(repo, await repo.agent({ env: prepare(repo) }), 'a', broken);
    await phase.isRefused(output);
    await phase.undo(broken).change(sample.good).lands();
  });

  test.for([
    ['a module of a package', 'packages = ["shop"]', 'shop/rules.py', /No module named 'shop.rules'/],
    ['a module at the top', 'packages = ["shop"]\npy-modules = ["tax"]', 'tax.py', /No module named 'tax'/],
  ])('the import hook does not bring back %s that the phase deletes', async ([, listed, path, output]) => {
    const { files } = pythonIn('', `\n[tool.setuptools]\n${listed}\n`);
    const tax = {
      'tax.py': 'RATE = 5\n',
      'tests/test_tax.py': 'import tax\n\n\ndef test_rate():\n    assert tax.RATE\n',
    };
    const repo = create({ files: { ...files, ...(path in tax && tax) } });
    const env = active('-e .')(repo);
    expect(sh(repo, 'ls ../venv/lib/*/site-packages')).toMatch(/__editable__\w+finder\.py/);
    const phase = await Phase.start(repo, await repo.agent({ env }), 'a', { [path]: null });
    await phase.isRefused(output);
  });

  test.for([
    ['an active venv', '../venv', true],
    ["the root's .venv", '.venv', false],
  ])('%s still points at the root after a landing', async ([, folder, isActive]) => {
    const repo = create(src);
    const env = venvWith(repo, folder, '-e .');
    await (await Phase.start(repo, await repo.agent({ env: isActive ? env : {} }), 'a', src.good)).lands();
    expect(sh(repo, 'python -c "import shop; print(shop.__file__)"', env)).toBe(repo.path('src/shop/__init__.py'));
  });
});

test.for([
  ['an active venv', active('-e .')],
  ["the root's .venv", notActivated],
])('a check that runs python -I is refused where %s has the root installed', async ([, prepare]) => {
  const repo = initialised(src, { parallel: true });
  repo.edit('SPEC.md', /python3? -m pytest|pytest/, 'python -I -m pytest');
  repo.commitAll('Isolate Python');
  const agent = await repo.agent({ env: prepare(repo) });
  await Phase.start(repo, agent, 'a', src.breaks[0][0]);
  expect(await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' })).toMatchObject({
    code: 'SETUP_FAILED',
    message: expect.stringContaining('"python -I" would import'),
  });
});
