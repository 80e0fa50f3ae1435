import { join, resolve } from 'node:path';
import { CLIENTS, type ClientName, configuredServer } from '../../../formats/clients/index.js';
import { tryGit } from '../../../git/run.js';
import { statOf } from '../../../git/trash.js';
import { Refusal } from '../../../plan/refusal.js';
import { readIfThere } from '../../../store/disk.js';
import { findPrograms } from '../../../store/programs.js';
import type { Project } from '../../project/project.js';
import type { Symptom } from './finding.js';

function versionSymptom(name: string, version: string, least: string): Symptom {
  const check = name.toLowerCase();
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0)
    return { check, level: 'ok', message: `${name} ${version}` };
  return {
    check,
    level: 'error',
    message: `${name} ${version} is too old.`,
    fix: `Install ${name} ${least} or later.`,
  };
}

export function checkNode(): Symptom {
  return versionSymptom('Node', process.versions.node, '20');
}

export async function checkGit(): Promise<Symptom> {
  const result = findPrograms('git', '.').length > 0 ? await tryGit('.', ['version']) : undefined;
  const version = /\d+\.\d+(\.\d+)?/.exec(String(result?.stdout))?.[0];
  if (version) return versionSymptom('Git', version, '2.39');
  const message = result ? `Git does not run: ${result.stderr.trim()}` : 'Git is not on PATH.';
  return { check: 'git', level: 'error', message, fix: 'Install Git 2.39 or later.' };
}

export async function checkIdentity({ checkout }: Project): Promise<Symptom[]> {
  const ask = (role: string) => checkout.try(['var', `GIT_${role}_IDENT`]);
  const [author, committer] = await Promise.all([ask('AUTHOR'), ask('COMMITTER')]);
  if (author.code === 0 && committer.code === 0)
    return [{ check: 'identity', level: 'ok', message: String(author.stdout).replace(/>[^>]*$/, '>') }];
  const fix = 'git config user.name "Your Name" && git config user.email you@example.com';
  return [{ check: 'identity', level: 'error', message: 'Git does not know who you are, so it cannot commit.', fix }];
}

function checkClient({ root }: Project, name: ClientName): Symptom[] {
  const { file, title } = CLIENTS[name];
  const bytes = readIfThere(join(root, file));
  const fault = (message: string, fix = `phaseline init --client ${name}`): Symptom[] => [
    { check: 'client', level: 'error', message, fix },
  ];
  try {
    const server = bytes && configuredServer(name, bytes);
    if (!server) return [];
    const { command, args } = server;
    // The client fills in its own variables, so such a word cannot be judged here.
    const isLiteral = (word: string): boolean => !word.includes('${');
    if (/^(npx|bunx|pnpx)$/.test(command) && /^phaseline(@|$)/.test(args.find((word) => !word.startsWith('-')) ?? '')) {
      if (!args.some((word) => /^--(package=|no$|no-install$)/.test(word)))
        return fault(
          `${file} can make ${command} fetch "phaseline" from the npm registry, where that name is not this program.`,
        );
    }
    if (isLiteral(command) && findPrograms(command, root).length === 0)
      return fault(`${file} runs ${command}, which is not there.`);
    const script = args.find((word) => /\.[cm]?js$/.test(word) && isLiteral(word));
    if (script && !statOf(resolve(root, script))) return fault(`${file} runs ${script}, which is not there.`);
    if (!args.some((word) => /\bserve\b/.test(word)) && /phaseline|cli\.js/.test([command, ...args].join(' ')))
      return fault(`${file} starts phaseline without "serve".`);
    return [{ check: 'client', level: 'ok', message: `${title} (${file})` }];
  } catch (error) {
    if (error instanceof Refusal) return fault(error.message, error.hint);
    throw error;
  }
}

export function checkClients(project: Project): Symptom[] {
  const names = Object.keys(CLIENTS) as ClientName[];
  const symptoms = names.flatMap((name) => checkClient(project, name));
  const message = 'No MCP client is set up in this project. One that is set up for all your projects works too.';
  const fix = `phaseline init --client NAME, with one of ${names.join(', ')}`;
  return symptoms.length > 0 ? symptoms : [{ check: 'client', level: 'note', message, fix }];
}
