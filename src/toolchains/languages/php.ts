import { homeFolder } from '../../platform/disk/disk.js';
import { entriesIn, jsonIn, textsIn, valueAt } from '../folder.js';
import { matchesOf, type Toolchain } from '../toolchain.js';

export const php: Toolchain = {
  language: 'PHP',
  source: /\.php$/,
  manifest: /^composer\.json$/,
  logins: () => [homeFolder('.composer/auth.json')],
  lockfiles: ['composer.lock'],
  commands(folder) {
    const hasSettings = folder.has('phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml');
    const phpunit = hasSettings ? 'vendor/bin/phpunit' : undefined;
    const hasScript = valueAt(folder.json('composer.json'), 'scripts', 'test');
    return { test: hasScript ? 'composer test' : phpunit, install: 'composer install' };
  },

  checks: {
    test: /^(?:composer test|(?:php )?(?:(?:\.\/)?vendor\/bin\/)?(?:phpunit|pest))(?: |$)/,
    types: /^(?:(?:\.\/)?vendor\/bin\/)?(?:phpstan|psalm)(?: |$)/,
    lint: /^(?:(?:\.\/)?vendor\/bin\/)?phpcs(?: |$)/,
  },
  task: /^composer (?:run(?:-script)? )?(?!validate)([\w:-]+)$/,
  isPureInstall(command, folder) {
    // A class map lists the project's own classes, and an install's scripts may do anything.
    const readsCode =
      /"(?:classmap|(?:optimize-autoloader|classmap-authoritative)|(?:pre|post)-(?:install|autoload)-\w+)"|"symlink"\s*:\s*false/;
    const isInstall = /^composer install(?: (?!-[oa]\b|--optimize|--classmap)-\S+)*$/.test(command);
    return isInstall && !readsCode.test(folder.text('composer.json'));
  },

  tests: {
    start: /\bfunction (test\w+)\(|#\[Test\][^;{]*?function (\w+)\(|^[ \t]*(?:it|test)\((?:'([^']*)'|"([^"]*)")/gm,
    skip: /\bmarkTest(?:Skipped|Incomplete)\(|->(?:skip|todo)\(|#\[Requires\w+/g,
    focus: /->only\(\)/g,
  },
  settings: [
    {
      path: /(?:^|\/)phpunit(?:\.dist)?\.xml(?:\.dist)?$/,
      read(text) {
        const [suites = ''] = /<testsuites?\b[\s\S]*<\/testsuites?>/.exec(text) ?? [];
        const groups = matchesOf(/<groups>[\s\S]*<\/groups>|defaultTestSuite="[^"]*"/g, text);
        const fixed = [...matchesOf(/<exclude>[^<]*/g, suites), ...groups];
        return { fixed, listed: matchesOf(/<(?:directory|file)\b[^<]*/g, suites) };
      },
    },
    {
      path: /(?:^|\/)composer\.json$/,
      read: (text) => ({
        listed: entriesIn(jsonIn(text).scripts).flatMap(([name, lines]) =>
          /test|lint|check|stan|analy/.test(name) ? `${name}: ${textsIn(lines).join('; ')}` : [],
        ),
      }),
    },
  ],
};
