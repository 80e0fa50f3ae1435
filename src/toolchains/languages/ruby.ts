import { homeFolder } from '../../platform/disk/disk.js';
import { asWhole, type Toolchain } from '../toolchain.js';

export const ruby: Toolchain = {
  language: 'Ruby',
  source: /\.rb$/,
  manifest: /^Gemfile$/,
  caches: () => [homeFolder('.bundle/cache')],
  logins: () => [homeFolder('.gem/credentials')],
  homeSettings: ['.bundle/config'],
  lockfiles: ['Gemfile.lock'],
  commands(folder) {
    const rake = folder.has('Rakefile') && folder.has('test') && (folder.has('bin/rails') ? 'rails test' : 'rake test');
    const runner = folder.has('.rspec', 'spec') ? 'rspec' : rake;
    return { test: runner ? `bundle exec ${runner}` : undefined, install: 'bundle install' };
  },

  checks: {
    test: /^(?:rspec|(?:bin\/)?(?:rake|rails) (?:test|spec)|rake$)(?: |$)/,
    lint: /^(?:rubocop|standardrb)(?: |$)/,
  },
  task: /^rake ([\w:]+)$/,
  isPureInstall: (command) => /^bundle(?: install| check)?(?: -\S+)*$/.test(command),
  installInputs: /\.gemspec$|(?:^|\/)(?:\.ruby-version|version\.rb)$/,

  tests: {
    start: /^[ \t]*(?:def (test_\w+)|[xf]?(?:it|test|specify|scenario)[ (]+(?:'([^']*)'|"([^"]*)"))/gm,
    skip: /^[ \t]*(?:skip|pending|omit|x(?:it|describe|context|specify|scenario))\b|, (?::skip\b|skip: )/gm,
    focus: /^[ \t]*f(?:it|describe|context)[ (]|, (?::focus\b|focus: true)/gm,
    comments: /^[ \t]*#.*$|^=begin[\s\S]*?^=end/gm,
  },
  settings: [{ path: /(?:^|\/)\.rspec$/, read: asWhole }],
  searchPaths: ['RUBYLIB', 'BUNDLE_GEMFILE'],
};
