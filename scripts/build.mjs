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

const bundles = await Promise.all([
  // One bundle starts far sooner than hundreds of modules from node_modules. Names stay, so stack traces read well.
  build({
    ...forNode,
    entryPoints: { cli: 'src/cli/main.ts' },
    splitting: true,
    plugins: [shakeZod],
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    banner: { js: "import{createRequire as makeRequire}from'node:module';const require=makeRequire(import.meta.url);" },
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

rmSync('dist', { recursive: true, force: true });
for (const { path, text } of bundles.flatMap(({ outputFiles }) => outputFiles)) {
  mkdirSync(dirname(path), { recursive: true });
  if (basename(path) === 'cli.js') writeFileSync(path, `#!/usr/bin/env node\n${text}`, { mode: 0o755 });
  else writeFileSync(path, text);
}
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(bundles.map(({ metafile }) => metafile)));
