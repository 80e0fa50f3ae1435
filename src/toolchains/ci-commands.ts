import { posix } from 'node:path';
import { loadAll } from 'js-yaml';
import type { Json } from '../model/json.js';
import { shellWord } from '../model/names.js';
import { ifPossible } from '../platform/if-possible.js';
import { statementsIn } from '../platform/shell/parse.js';
import { entriesIn, type Folder, textsIn, valueAt } from './folder.js';
import { TOOLCHAINS } from './toolchains.js';

/** A variable that is there without a value is one that CI has, and that is not to be set here. */
type CiEnvironment = Record<string, string | undefined>;

/** Stands for the repository's top level in a value. */
const TOP_LEVEL = '$GITHUB_WORKSPACE';

const TOP_LEVELS = /\$\{\{\s*github\.workspace\s*\}\}|\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\b\}?/;
const FOR_TESTS = TOOLCHAINS.flatMap(({ testVariables = [], searchPaths = [] }) => [...testVariables, ...searchPaths]);

/** A step's own variables. */
function variablesIn(variables: Json | undefined): CiEnvironment {
  const entries = entriesIn(variables).filter(([name]) => /^\w+$/.test(name) && !name.includes('COLOR'));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(valueAt(value, 'value') ?? value ?? '')]));
}

/** Those of a whole workflow or job, a later one winning. Most of them serve CI's own machine, caches and services. */
function sharedVariablesIn(...levels: (Json | undefined)[]): CiEnvironment {
  const isForTests = (name: string): boolean => /_ENV$|^TZ$/.test(name) || FOR_TESTS.includes(name);
  const entries = levels.flatMap((level) => Object.entries(variablesIn(level)));
  return Object.fromEntries(entries.map(([name, value]) => [name, isForTests(name) ? value : undefined]));
}

/** For a command that runs in `dir`. A path in the repository leads into whichever checkout that is in. */
function variablesFor(env: CiEnvironment, dir: string): Pick<CiCommand, 'variables' | 'unset'> {
  const found = { variables: '', unset: [] as string[] };
  const top = ['"$PWD"', posix.relative(`/${dir}`, '/')].filter(Boolean).join('/');
  for (const [name, value] of Object.entries(env)) {
    const parts = value?.split(TOP_LEVELS);
    if (!parts || parts.some((part) => part.includes('$')) || process.platform === 'win32') found.unset.push(name);
    else found.variables += `${name}=${parts.map((part) => part && shellWord(part)).join(top)} `;
  }
  return found;
}

/** One command that a project's CI runs on a change. */
export interface CiCommand {
  line: string;
  /** The variables that CI gives it and that are set here too, as a shell line begins with them. */
  variables: string;
  /** The names of the others. */
  unset: string[];
  /** Its folder, relative to the top level. */
  dir: string;
  job: string;
  /** Why it cannot simply be run here. */
  obstacle?: string;
}

type Step = Pick<CiCommand, 'dir' | 'job' | 'obstacle'> & { script: string; env: CiEnvironment };

export const NEEDS_SERVICES = 'its job needs services';
export const NEEDS_SECRETS = 'it needs secrets';

const WORKFLOW = /^\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/;
const CONTROL_FLOW = /^\s*(?:if|for|while|case|function)\b|<</m;

const listIn = (json: Json | undefined): Json[] => (Array.isArray(json) ? json : []);
const stepsIn = (job: Json | undefined): Json[] => listIn(valueAt(job, 'steps'));

function isRunOnChanges(triggers: Json | undefined): boolean {
  const events = [...textsIn(triggers), ...entriesIn(triggers).map(([event]) => event)];
  const isForTags = valueAt(triggers, 'push', 'tags') && !valueAt(triggers, 'push', 'branches');
  if (events.includes('push') && !isForTags) return true;
  return events.some((event) => /^(?:pull_request|merge_group|workflow_call)$/.test(event));
}

function obstacleInWorkflow(job: Json | undefined, step: Json): string | undefined {
  const condition = `${valueAt(job, 'if') ?? ''} ${valueAt(step, 'if') ?? ''}`;
  const tools = stepsIn(job).map((each) => `${valueAt(each, 'uses')} ${valueAt(each, 'with', 'toolchain')}`);
  const system = `${valueAt(job, 'runs-on')} ${/==\s*'([^']*)'/.exec(condition)?.[1]}`;
  if (valueAt(job, 'services')) return NEEDS_SERVICES;
  if (valueAt(job, 'environment')) return 'its job deploys';
  const variables = JSON.stringify([step, job].map((each) => valueAt(each, 'env')));
  if (/secrets\.(?!GITHUB_TOKEN|CODECOV|COVERALLS)/.test(variables)) return NEEDS_SECRETS;
  if (/windows/i.test(system) ? process.platform !== 'win32' : /macos/i.test(system) && process.platform !== 'darwin')
    return 'it is for another system';
  if (/nightly|miri/.test(`${tools} ${system}`)) return 'it is for a nightly compiler';
  if ([job, step].some((each) => valueAt(each, 'continue-on-error') === true)) return 'CI lets it fail';
  const isRare = /failure\(\)|refs\/tags|github\.ref(?:_name)? ==|== '(?:schedule|release)'/.test(condition);
  return isRare ? 'CI does not run it on every change' : undefined;
}

/** GitHub Actions, and the same syntax on Gitea and Forgejo. */
function stepsOfWorkflow(workflow: Json | undefined, file: string): Step[] {
  if (!isRunOnChanges(valueAt(workflow, 'on'))) return [];
  return entriesIn(valueAt(workflow, 'jobs')).flatMap(([name, job]) =>
    stepsIn(job).flatMap((step) => {
      const defaults = [job, workflow].map((each) => valueAt(each, 'defaults', 'run'));
      const [dir = '.'] = [step, ...defaults].flatMap((each) => textsIn(valueAt(each, 'working-directory')));
      const obstacle = obstacleInWorkflow(job, step);
      const shared = sharedVariablesIn(valueAt(workflow, 'env'), valueAt(job, 'env'));
      const env = { ...shared, ...variablesIn(valueAt(step, 'env')) };
      return textsIn(valueAt(step, 'run')).map((script) => ({ script, dir, job: `${file} ${name}`, obstacle, env }));
    }),
  );
}

/** GitLab's and Travis's jobs run all their lines in one shell. */
function stepOfScripts(job: Json | undefined, name: string, config?: Json): Step[] {
  const lines = ['before_script', 'script'].flatMap((key) => [valueAt(job, key) ?? []].flat(3));
  const mayFail = valueAt(job, 'allow_failure') === true || valueAt(job, 'when') === 'manual';
  const obstacle = valueAt(job, 'services') ? NEEDS_SERVICES : mayFail ? 'CI lets it fail' : undefined;
  const env = sharedVariablesIn(valueAt(config, 'variables'), valueAt(job, 'variables'));
  return valueAt(job, 'script') ? [{ script: textsIn(lines).join('\n'), dir: '.', job: name, obstacle, env }] : [];
}

function stepsOfCircle(config: Json | undefined): Step[] {
  return entriesIn(valueAt(config, 'jobs')).flatMap(([name, job]) =>
    stepsIn(job).flatMap((step) => {
      const run = valueAt(step, 'run');
      const [dir = '.'] = textsIn(valueAt(run, 'working_directory'));
      const obstacle = listIn(valueAt(job, 'docker')).length > 1 ? NEEDS_SERVICES : undefined;
      const env = { ...sharedVariablesIn(valueAt(job, 'environment')), ...variablesIn(valueAt(run, 'environment')) };
      return textsIn(valueAt(run, 'command') ?? run).map((script) => ({ script, dir, job: name, obstacle, env }));
    }),
  );
}

function commandsOf({ script, dir: start, job, obstacle, env }: Step): CiCommand[] {
  let dir = posix.normalize(start.replace(/^.*\$\{\{\s*github\.(?:workspace|repository)\s*\}\}/, '.'));
  return statementsIn(script.replace(/\\\r?\n\s*/g, ' ')).flatMap(({ text, words, isPlain }): CiCommand | [] => {
    const line = text.replace(/\s{2,}|\n/g, ' ');
    const [program, operand = ''] = words.length === 2 ? words : [];
    if (program === 'cd') {
      dir = posix.join(dir, operand);
      return [];
    }
    const [, name, value = ''] = (program === 'export' && /^(\w+)=(.*)/s.exec(operand)) || [];
    const exported = value.replace(/^\$\{?PWD\}?/, posix.join(TOP_LEVEL, dir));
    if (name) env = { ...env, ...sharedVariablesIn({ [name]: exported }) };
    const inScript = CONTROL_FLOW.test(script) || !isPlain ? 'it is part of a longer script' : undefined;
    const own = `${dir} ${line}`.includes('$') ? "it needs CI's variables" : inScript;
    return { line, ...variablesFor(env, dir), dir: dir.replace(/\/$/, ''), job, obstacle: obstacle ?? own };
  });
}

/** The commands in the CI settings at a repository's top level, the main workflow's first. */
export function ciCommandsIn(top: Folder): { commands: CiCommand[]; unreadable: string[] } {
  const unreadable: string[] = [];
  const yamlIn = (path: string): Json | undefined => {
    // GitLab's own tag is none that the parser knows, and CI services let a bracket close right below its key.
    const text = top
      .text(path)
      .replace(/!reference\b/g, '')
      .replace(/^(?= *[\]}]\s*$)/gm, ' ');
    const documents = ifPossible(() => loadAll(text));
    if (!documents) unreadable.push(path);
    return documents?.at(-1) as Json | undefined;
  };
  const isMain = (path: string): number => Number(/^(?:ci|tests?|main|build)\./.test(posix.basename(path)));
  const workflows = top.files.filter((path) => WORKFLOW.test(path)).sort((a, b) => isMain(b) - isMain(a));
  const gitlab = yamlIn('.gitlab-ci.yml');
  const steps = [
    ...workflows.flatMap((path) => stepsOfWorkflow(yamlIn(path), path)),
    ...entriesIn(gitlab).flatMap(([name, job]) => stepOfScripts(job, name, gitlab)),
    ...stepsOfCircle(yamlIn('.circleci/config.yml')),
    ...stepOfScripts(yamlIn('.travis.yml'), 'travis'),
  ];
  return { commands: steps.flatMap(commandsOf), unreadable };
}
