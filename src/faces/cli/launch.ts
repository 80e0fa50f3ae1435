import { createRequire } from 'node:module';

// The command is one CommonJS bundle, since Node 20 can cache the compiled code of a script but not of a module.
// Compiling is half of the start-up time. Built-ins are required, which is quicker than importing them.
const require = createRequire(import.meta.url);
const fs = require('node:fs') as typeof import('node:fs');
const { fileURLToPath } = require('node:url') as typeof import('node:url');
const { Script } = require('node:vm') as typeof import('node:vm');

/** A digest of the bundles, put in by the build. V8 itself would only check the source's length. */
declare const BUNDLE_DIGEST: string;

// The guard runs before each of an agent's edits, so it has a small bundle of its own.
const isGuard = process.argv.length === 3 && process.argv[2] === 'guard';
const bundle = fileURLToPath(new URL(isGuard ? 'guard.cjs' : 'main.cjs', import.meta.url));
const cache = bundle.replace(/cjs$/, `${BUNDLE_DIGEST}-${process.version}-${process.arch}.cache`);
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const source = `(function (require, bundleUrl) {${fs.readFileSync(bundle, 'utf8')}\n})`;
const script = new Script(source, { filename: bundle, cachedData });

function saveCache(): void {
  const draft = `${cache}.${process.pid}`;
  try {
    fs.writeFileSync(draft, script.createCachedData());
    fs.renameSync(draft, cache);
  } catch {
    // An install that is not ours to write in only starts more slowly.
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}

// A server has compiled most of what any command needs by the time that it exits.
if (!cachedData && (isGuard || process.argv[2] === 'serve')) process.once('exit', saveCache);
script.runInThisContext()(require, import.meta.url);
