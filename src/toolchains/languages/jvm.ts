import { basename, join } from 'node:path';
import { homeFolder } from '../../platform/disk/disk.js';
import { matchesOf, matching, type Toolchain } from '../toolchain.js';

const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
const GRADLE_CACHES = ['caches', 'daemon', 'native', 'wrapper', '.tmp'];

/** Maven and Gradle. Maven leaves stale classes and resources in `target`, so only Gradle's builds are kept. */
export const jvm: Toolchain = {
  language: 'Java and Kotlin',
  source: /\.(?:java|kt|scala|groovy)$/,
  manifest: /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/,
  caches: () => [
    homeFolder('.m2/repository'),
    ...GRADLE_CACHES.map((name) => join(homeFolder('.gradle', 'GRADLE_USER_HOME'), name)),
  ],
  homeSettings: ['.m2/settings.xml', '.gradle/gradle.properties'],
  lockfiles: ['gradle.lockfile'],
  includes: () => true,
  commands: (folder) => ({
    test: folder.has('pom.xml')
      ? `${folder.has('mvnw') ? './mvnw' : 'mvn'} -B test`
      : `${folder.has('gradlew') ? './gradlew' : 'gradle'} test`,
  }),

  // `install` would put this checkout's build where all the others look.
  checks: {
    test: /^(?:(?:\.\/mvnw|mvn)(?!.*(?:skipTests|test\.skip| install| deploy)) (?:.* )?(?:test|verify|package)|(?:\.\/gradlew|gradle)(?!.* (?:-x|publish)) (?:.* )?(?:test|check|build))(?: |$)/,
  },
  isPureInstall: (command) => /^(?:\.\/mvnw|mvn)(?: -\S+)* dependency:(?:go-offline|resolve)(?: -\S+)*$/.test(command),

  tests: {
    start:
      /^[ \t]*@(?:Test|ParameterizedTest|RepeatedTest)\b(?:\s*@\w+)*[^;]*?\b(?:void|fun) (\w+|`[^`]*`)|^[ \t]*public void (test\w+)\(/gm,
    skip: /@(?:[\w.]+\.)?(?:Disabled\w*|Ignore|EnabledIf\w*)\b|\benabled\s*=\s*false|\bassume(?:True|False|That)\(/g,
  },
  settings: [
    {
      path: /(?:^|\/)pom\.xml$/,
      read: matching({
        fixed:
          /<(?:skipTests|maven\.test\.\w+(?:\.\w+)*|testFailureIgnore|testSourceDirectory)>[^<]*|(?<=(?:surefire|failsafe)-plugin<(?:(?!<\/plugin>)[\s\S])*)<configuration>[\s\S]*?<\/configuration>/g,
        listed: /<module>[^<]*/g,
      }),
    },
    {
      path: /\.gradle(?:\.kts)?$/,
      read(text) {
        const filters =
          /\b(?:(?:ex|in)clude(?:TestsMatching|Tags|Engines)|ignoreFailures|onlyIf|enabled\s*=\s*false|exclude\W+\*\*).*/g;
        const lists = [/\buse(?:JUnit\w*|TestNG)/g, /(?<=^include\b.*)["'][\w:.-]+["']/gm];
        return { fixed: matchesOf(filters, text), listed: lists.flatMap((pattern) => matchesOf(pattern, text)) };
      },
    },
    { path: /(?:^|\/)\.mvn\/maven\.config$/, read: matching({ fixed: /-D\S*test\S*|-f[na]\b/gi }) },
  ],

  generated:
    /^\.gradle\/|^build\/(?:classes|generated|intermediates|jacoco|kotlin|outputs|reports|resources|scripts|test-results|tmp)\//,
  build: {
    isFolder: (folder) => ['build', '.gradle'].includes(basename(folder.path)) && folder.at('..').has(...GRADLE_FILES),
  },
  searchPaths: ['CLASSPATH'],
};
