import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length === 0 && !license) throw new Error(`${name} is bundled, but states no licence.`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  const text = texts.join('\n\n') || `Licensed under ${license}; the package has no licence file.`;
  return `${name} ${version} (${license})\n\n${text}\n`;
}

/** The licences of every package that has code in the bundles, from esbuild's metafiles. */
export function noticesFor(metafiles) {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set(folders)].map(noticeOf).sort();
  return ["phaseline's bundles include these packages.\n", ...notices].join(`\n${'-'.repeat(79)}\n\n`);
}
