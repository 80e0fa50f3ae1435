import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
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

const bundles = await Promise.all([
  // One bundle starts far sooner than hundreds of modules from node_modules. Names stay, so stack traces read well.
  build({
    ...forNode,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.url': 'bundleUrl' },
    supported: { 'dynamic-import': false },
    plugins: [shakeZod, withoutAjv],
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
  }),
  // The library shares its dependencies with the program that imports it.
  build({ ...forNode, entryPoints: ['src/index.ts'], packages: 'external' }),
  build({
    ...common,
    entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map((name) => `src/web/page/${name}`),
    outdir: 'dist/page',
    loader: { '.html': 'copy', '.svg': 'copy' },
    format: 'esm',
    minify: true,
  }),
]);

const [{ text: command }] = bundles[0].outputFiles;
const digest = createHash('sha256').update(command).digest('hex').slice(0, 12);
const define = { BUNDLE_DIGEST: JSON.stringify(digest) };
bundles.push(await build({ ...forNode, entryPoints: { cli: 'src/cli/launch.ts' }, define }));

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
