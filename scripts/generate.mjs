// Writes schemas/ and docs/reference.md from the source. With --check, fails if they are out of date.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { z } from 'zod';
import { referenceOf } from './reference.mjs';

const MODULES = [
  'src/core/arguments.ts',
  'src/faces/cli/program.ts',
  'src/faces/mcp/prompts.ts',
  'src/faces/tools.ts',
  'src/files/front-matter/json-schemas.ts',
  'src/model/phase.ts',
  'src/model/refusal.ts',
  'src/model/rules.ts',
  'src/model/readiness.ts',
];

async function loadSource() {
  const outfile = resolve('dist/definitions.mjs');
  await build({
    stdin: { contents: MODULES.map((name) => `export * from './${name}';`).join('\n'), resolveDir: '.' },
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
  });
  try {
    return await import(pathToFileURL(outfile));
  } finally {
    rmSync(outfile);
  }
}

const source = await loadSource();
// Draft 7 is the newest that editors' YAML support reads in full.
const schemaOf = (schema) => z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
const schemas = { plan: schemaOf(source.planFrontMatter), spec: schemaOf(source.specFrontMatter) };
const files = {
  'schemas/plan.schema.json': `${JSON.stringify(schemas.plan, null, 2)}\n`,
  'schemas/spec.schema.json': `${JSON.stringify(schemas.spec, null, 2)}\n`,
  'docs/reference.md': referenceOf({ ...source, addCommands: await source.loadCommands() }, schemas),
};

for (const [path, text] of Object.entries(files)) {
  if (existsSync(path) && readFileSync(path, 'utf8').replaceAll('\r\n', '\n') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${path} is out of date. Run: npm run docs`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    console.log(`Wrote ${path}`);
  }
}
