import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { shellWord } from '../../model/names.js';
import { homeFolder } from '../../platform/disk/disk.js';
import { asWhole, matching, type Toolchain } from '../toolchain.js';

const PROJECT = /\.(?:cs|fs|vb)proj$/;
const SOLUTION = /\.slnx?$/;

export const dotnet: Toolchain = {
  language: '.NET',
  source: /\.(?:cs|fs|vb)$/,
  manifest: /\.(?:slnx?|(?:cs|fs|vb)proj)$/,
  caches: () => [homeFolder('.nuget/packages', 'NUGET_PACKAGES'), homeFolder('.local/share/NuGet')],
  lockfiles: ['packages.lock.json'],
  includes: (outer) => outer.files.some((path) => !path.includes('/') && SOLUTION.test(path)),
  hasTestProjects: true,
  commands(folder) {
    const here = folder.files.filter((path) => !path.includes('/') && (SOLUTION.test(path) || PROJECT.test(path)));
    const file = here.find((name) => SOLUTION.test(name)) ?? here[0] ?? '';
    const projects = folder.text(...folder.files.filter((path) => PROJECT.test(path)));
    const hasTests = /Test\.Sdk|MSTest|xunit|nunit|TUnit|IsTestProject/i.test(projects);
    // `dotnet test` builds only the test projects and what they refer to.
    const named = here.length > 1 ? ` ${shellWord(file)}` : '';
    return { test: `dotnet build${named}${hasTests ? ` && dotnet test${named} --no-build` : ''}` };
  },

  checks: { test: /^dotnet test(?: |$)/, lint: /^dotnet format .*--verify-no-changes(?: |$)/ },
  fromCi: (command) => command.replace(/ --no-(?:build|restore)\b/g, ''),
  isPureInstall: (command) => /^dotnet (?:tool )?restore(?: |$)/.test(command),
  installInputs: /\.(?:props|targets)$|(?:^|\/)(?:nuget\.config|global\.json|dotnet-tools\.json)$/i,

  tests: {
    start:
      /^[ \t]*\[<?(?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b[^{;]*?\b(?:void|Task|let) (\w+|``.*``)/gm,
    skip: /\bSkip\s*=|\[<?(?:Ignore|Explicit)\b|\bAssert\.(?:Ignore|Skip\w*|Inconclusive)\(|^[ \t]*#if false\b/gm,
  },
  settings: [
    { path: /\.runsettings$/, read: asWhole },
    { path: SOLUTION, read: matching({ listed: /[^"]*test[^"]*proj"/gi }) },
    {
      path: /\.(?:(?:cs|fs|vb)proj|props|targets)$/,
      read: matching({
        fixed: /<(?:IsTestProject>false|VSTestTestCaseFilter>[^<]*|Compile\s+Remove=[^>]*)/gi,
        listed: /Microsoft\.NET\.Test\.Sdk|xunit\.runner\.\w+|NUnit3TestAdapter/gi,
      }),
    },
  ],

  generated: /^(?:bin|obj)\/(?:(?:Debug|Release|x64|x86|ARM64)\/|project\.assets\.json$|[^/]*\.nuget\.)/,
  build: {
    isFolder: ({ path }) =>
      ['bin', 'obj'].includes(basename(path)) && readdirSync(dirname(path)).some((name) => PROJECT.test(name)),
    isOutdatedBy: (changes) => changes.some(({ path }) => /\.(?:slnx?|(?:cs|fs|vb)proj|props|targets)$/.test(path)),
  },

  // The SDK writes the commit's hash into every assembly and its symbols, and so would compile them all for each check.
  isolate: ({ isClean }, { SourceRevisionId = '0'.repeat(40), EnableSourceLink = 'false' }) =>
    isClean ? { SourceRevisionId, EnableSourceLink } : {},
};
