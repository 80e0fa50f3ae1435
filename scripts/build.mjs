import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { build } from 'esbuild';
import { noticesFor } from './notices.mjs';

const common = { bundle: true, write: false, metafile: true, logLevel: 'warning' };
const forNode = { ...common, outdir: 'dist', format: 'esm', platform: 'node', target: 'node20' };

// zod's `z` export is opaque to tree shaking: it would bring 400 KB of locales and unused schemas into every start.
const shakeZod = {
  name: 'shake-zod',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace("import { z } from 'zod'", "import * as z from 'zod'"),
      loader: 'ts',
    }));
  },
};

// The server passes the SDK a validator of its own, so the default one would only be dead weight.
const withoutAjv = {
  name: 'without-ajv',
  setup({ onLoad }) {
    onLoad({ filter: /validation[\\/]ajv-provider\.js$/ }, () => ({
      contents: 'export const AjvJsonSchemaValidator = undefined;',
    }));
  },
};

// phaseline gives gray-matter its own engines, so the default ones (js-yaml 3, and `eval`) would only slow the start.
const withoutMatterEngines = {
  name: 'without-matter-engines',
  setup({ onLoad }) {
    onLoad({ filter: /gray-matter[\\/]lib[\\/]engines\.js$/ }, () => ({ contents: 'module.exports = {};' }));
  },
};

// The guard uses a few functions of modules that import far more. It drops every module of which it uses nothing,
// and loads these only when they are called.
const ON_DEMAND = {
  'simple-git': ['simpleGit'],
  'node:child_process': ['spawnSync'],
  'node:crypto': ['createHash', 'randomBytes'],
};
// Other packages stay outside its bundle.
const IN_GUARD = ['shlex', 'unbash'];
const onlyWhatIsUsed = {
  name: 'only-what-is-used',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /./, namespace: 'file' }, ({ path, resolveDir, importer }) => {
      if (path in ON_DEMAND) return { path, namespace: 'on-demand' };
      if (!importer || importer.includes('node_modules') || IN_GUARD.includes(path)) return undefined;
      if (!path.startsWith('.')) return { path, external: true, sideEffects: false };
      return { path: resolve(resolveDir, path.replace(/js$/, 'ts')), sideEffects: false };
    });
    onResolve({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({ path, external: true }));
    onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({
      contents: ON_DEMAND[path]
        .map((name) => `export const ${name} = (...args) => require('${path}').${name}(...args);`)
        .join(''),
    }));
  },
};

// One bundle starts far sooner than hundreds of modules from node_modules. Names stay, so stack traces read well.
const forLauncher = {
  ...forNode,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'bundleUrl' },
  supported: { 'dynamic-import': false },
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
};

const bundles = await Promise.all([
  build({
    ...forLauncher,
    entryPoints: ['src/faces/cli/main.ts'],
    plugins: [shakeZod, withoutAjv, withoutMatterEngines],
  }),
  build({ ...forLauncher, entryPoints: { guard: 'src/faces/cli/guard-main.ts' }, plugins: [onlyWhatIsUsed] }),
  // The sandbox's launcher loads its optional library only under `strict`.
  build({ ...forNode, entryPoints: { confine: 'src/platform/sandbox/launcher.ts' }, packages: 'external' }),
  // The library shares its dependencies with the program that imports it.
  build({ ...forNode, entryPoints: ['src/index.ts'], packages: 'external' }),
  build({
    ...common,
    entryPoints: ['main.tsx', 'colours.ts', 'main.css', 'index.html', 'icon.svg'].map(
      (name) => `src/faces/web/page/${name}`,
    ),
    outdir: 'dist/page',
    loader: { '.html': 'copy', '.svg': 'copy' },
    format: 'esm',
    minify: true,
  }),
]);

// esbuild leaves regular expressions as they are, and one letter beyond ASCII makes the whole bundle slower to read.
const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
const [main] = bundles[0].outputFiles;
main.contents = Buffer.from(main.text.replace(/[\u0080-\uffff]/g, escaped));

const commands = bundles.slice(0, 2).map(({ outputFiles }) => outputFiles[0].text);
const digest = createHash('sha256').update(commands.join()).digest('hex').slice(0, 12);
const define = { BUNDLE_DIGEST: JSON.stringify(digest) };
bundles.push(await build({ ...forNode, entryPoints: { cli: 'src/faces/cli/launch.ts' }, define }));

rmSync('dist', { recursive: true, force: true });
for (const { path, text } of bundles.flatMap(({ outputFiles }) => outputFiles)) {
  mkdirSync(dirname(path), { recursive: true });
  if (basename(path) === 'cli.js') writeFileSync(path, `#!/usr/bin/env node\n${text}`, { mode: 0o755 });
  else writeFileSync(path, text);
}
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(bundles.map(({ metafile }) => metafile)));

// A short session leaves the cache of compiled code behind, so that the first real start is quick too.
const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'build', version: '1' } };
const requests = [{ method: 'initialize', params: hello }, { method: 'tools/list' }];
const input = requests.map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`).join('');
execFileSync(process.execPath, ['dist/cli.js', 'serve'], { input });
const event = { tool_name: 'Bash', tool_input: { command: 'git branch -D unknown; echo > dist/unknown' } };
spawnSync(process.execPath, ['dist/cli.js', 'guard'], { input: JSON.stringify(event) });
