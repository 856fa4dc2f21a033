// Which changes wait for a person: those by which work could pass without being right.
import { posix } from 'node:path';
import { shortList } from '../base/text.js';
import {
  isSameOrMore,
  isTestFile,
  type Judges,
  manifestOf,
  partText,
  type TreeFiles,
  testNameOf,
  withoutComments,
} from '../toolchain/command-rules.js';

export interface Hold {
  path: string;
  /** Follows the word "it", as in "deletes the test a.test.js". */
  why: string;
  /** The path is held only because `land.hold` names it. */
  isListed?: boolean;
}

export interface FileToJudge {
  path: string;
  /** The old path, if the file was moved. */
  from?: string;
  isDeleted: boolean;
  /** The texts of `path`, which are empty where there is no such file. */
  before(): string;
  after(): string;
}

export interface HoldFacts {
  judges: Judges;
  base: TreeFiles;
  isListed(path: string): boolean;
  /** The workspace members that a file lists, with `!` before one that is left out. Undefined for other files. */
  membersIn(path: string, text: string): string[] | undefined;
}

const REASONS_GIVEN = 5;
/** These settings count only where a configured command starts that program. */
const SETTINGS_OF: [programs: string[], path: RegExp][] = [
  [['tsc'], /(^|\/)tsconfig[^/]*\.json$/],
  [['turbo'], /(^|\/)turbo\.jsonc?$/],
  [['nx'], /(^|\/)nx\.json$/],
  [['mvn', 'mvnw'], /(^|\/)(\.mvn\/|mvnw(\.cmd)?$)/],
  [['gradle', 'gradlew'], /(^|\/)(gradle\/wrapper\/|(buildSrc|build-logic)\/(.*\/)?src\/main\/|gradlew(\.bat)?$)/],
  [['rake', 'rails'], /(^|\/)(rakelib\/|[Rr]akefile(\.rb)?$)/],
];

const CI_FILE =
  /^(\.(github|gitea|forgejo)\/(workflows|actions)|\.gitlab\/ci|\.(circleci|buildkite|woodpecker|ci))\/|^(\.(gitlab-ci|travis|drone|woodpecker|cirrus|appveyor)|azure-pipelines|bitbucket-pipelines|cloudbuild)\.ya?ml$|^Jenkinsfile$/;
const SETTINGS_FILES = [
  /^(jest|vitest|playwright|cypress|ava|karma|wdio|web-test-runner|eslint|prettier|stylelint)\.(\w+\.)?(conf(ig)?|workspace)\./,
  /^\.(mocha|nyc|c8|tap|eslint|prettier|stylelint|secretlint|oxlint|shellcheck|coverage|pylint)(rc|ignore)/,
  /^\.?(biome\.jsonc?|ruff\.toml|pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|mypy\.ini|pyrightconfig\.json|flake8|rspec)$/,
  /^\.?(golangci|rubocop|coderabbit|semgrep|gitleaks|clippy|nextest|phpunit|phpstan|pre-commit-config)(ignore|\.(ya?ml|toml|json|xml|neon)(\.dist)?)$/,
  /^(junit-platform\.properties|testng\.xml|\.rspec-local|\.simplecov)$/,
];
const MANIFEST_KEYS = [
  'jest',
  'mocha',
  'ava',
  'tap',
  'c8',
  'nyc',
  'eslintConfig',
  'eslintIgnore',
  'prettier',
  'wireit',
];

const matches = (text: string, pattern: RegExp): string =>
  (text.match(pattern) ?? []).map((part) => part.trim()).join('\n');
/** The tables of a TOML or INI file whose names match. */
const tables = (text: string, name: string): string =>
  matches(text.replace(/^\s*#.*\n/gm, ''), new RegExp(`^\\[+(${name})\\b.*(\\n(?!\\[[\\w[]).*)*`, 'gm'));

/** What in a POM can run, skip or excuse tests: such a plugin, a property, or what turns on a profile or a parent. */
function mavenSettings(text: string): string {
  const pom = withoutComments(text).replace(/<version>[^<]*<\/version>|\s+/g, '');
  const plugins = (pom.match(/<plugin>.*?<\/plugin>/g) ?? []).filter((plugin) =>
    /surefire|failsafe|jacoco|checkstyle|pmd|spotbugs|spotless|enforcer|invoker|scalatest|skip|<test|<exclude|<phase>none/i.test(
      plugin,
    ),
  );
  const elements =
    /<([\w.-]*(?:skip|surefire|failsafe)[\w.-]*(?<!version)|maven\.test\.[\w.]+|(?:it\.)?test|test(?:FailureIgnore|(?:Source|Output)Directory)|(?:excluded)?groups|argLine|packaging|activation|parent)>.*?<\/\1>/gi;
  return plugins.join('') + matches(pom, elements);
}

/** A Gradle script is a program, so all of it counts but its dependencies, its modules and its version. */
function gradleSettings(text: string): string {
  const harmless =
    /^\s*((\w*([iI]mplementation|[aA]pi|Only|[pP]rocessor)|kapt|ksp)[ (]+(["']|libs\.|projects\.|(project|platform|kotlin)\(|group\b)[^{;\n]*|include[ (]+["'][^;\n]*|["']:[\w:-]+["'],?|version(Code|Name)?[ =]+[^;\n]*|dependencies *\{)$/gm;
  return withoutComments(text)
    .replace(harmless, '')
    .replace(/[\s})]+/g, '');
}

/** For files that hold other things too, by name: the part that a test runner or a reviewer reads. */
const SETTINGS_PARTS: [RegExp, (text: string) => string][] = [
  [/^package\.json$/, (text) => MANIFEST_KEYS.map((key) => JSON.stringify(manifestOf(text)[key]) ?? '').join('')],
  [/^pyproject\.toml$/, (text) => tables(text, 'tool\\.(pytest|ruff|mypy|pyright|coverage|tox|pylint)')],
  [/^setup\.cfg$/, (text) => tables(text, 'tool:pytest|flake8|mypy|coverage|tox')],
  [
    /^Cargo\.toml$/,
    (text) => tables(text, '(workspace\\.)?lints\\.\\w+') + matches(text, /^(auto|doc)?tests? *= *false/gm),
  ],
  [/^conftest\.py$/, (text) => matches(text, /^(collect_ignore|def pytest_).*(\n([ \t\])].*|\r?$))*/gm)],
  [/^vite\.config\./, (text) => matches(text, /^([ \t]*)test *:.*(\n\1[ \t].*)*/gm)],
  [/^pom\.xml$/, mavenSettings],
  [/\.gradle(\.kts)?$/, gradleSettings],
  [/^gradle\.properties$/, (text) => matches(text, /^(?!#|[\w.-]*version *=).*(test|skip|dry.?run).*/gim)],
  [
    /^(spec|rails|test)_helper\.rb$/,
    (text) => matches(text, /^[^#\n]*(filter_run|pattern\b|exit_code|dry_run|autorun|minimum_coverage).*/gm),
  ],
  [/^bunfig\.toml$/, (text) => tables(text, 'test')],
  [/^\.npmrc$/, (text) => matches(text, /^(script-shell|ignore-scripts|node-options)\b.*/gm)],
  [/^config(\.toml)?$/, (text) => matches(text, /^runner *=.*/gm)],
];

function lostMember(
  { path, before, after, isDeleted }: FileToJudge,
  { base, judges, membersIn }: HoldFacts,
): string | undefined {
  const name = posix.basename(path);
  const isNewModule = name === 'go.mod' && !isDeleted && !base.paths.has(path) && !/(^|\/)testdata\//.test(path);
  if (isNewModule && judges.programs.has('go'))
    return `adds the Go module ${posix.dirname(path)}, which no check tests`;
  if (!membersIn(path, '') || !base.paths.has(path)) return undefined;
  const [old = [], now = []] = [before(), after()].map((text) => membersIn(path, text));
  const [gone] = [
    ...old.filter((one) => !one.startsWith('!') && !now.includes(one)),
    ...now.filter((one) => one.startsWith('!') && !old.includes(one)).map((one) => one.slice(1)),
  ];
  return gone && `takes ${gone} out of the workspace in ${path}`;
}

function isSettingsFile(path: string, { programs }: Judges): boolean {
  return (
    SETTINGS_FILES.some((name) => name.test(posix.basename(path))) ||
    SETTINGS_OF.some(([readers, pattern]) => readers.some((one) => programs.has(one)) && pattern.test(path))
  );
}

const settingsPartOf = (path: string) => SETTINGS_PARTS.find(([name]) => name.test(posix.basename(path)))?.[1];
const plain = (text: string): string => text.replaceAll('\r', '');

/** Whether some change to this path would be held, so that `allow` takes it. */
export function mayBeHeld(path: string, { judges, isListed }: HoldFacts): boolean {
  const isScript = judges.files.has(path) || judges.parts.has(path);
  const isSettings =
    isSettingsFile(path, judges) ||
    settingsPartOf(path) !== undefined ||
    /(^|\/)(go\.mod|pnpm-workspace\.yaml)$/.test(path);
  return isScript || isSettings || CI_FILE.test(path) || isTestFile(path) || isListed(path);
}

/** A new package brings its own settings, which judge nothing that was there. */
function isInNewFolder(path: string, { paths }: TreeFiles): boolean {
  const folder = `${posix.dirname(path)}/`;
  return (
    folder !== './' &&
    !/^\.|(^|\/)(\.mvn|buildSrc|build-logic|rakelib)\//.test(folder) &&
    ![...paths].some((one) => one.startsWith(folder))
  );
}

function judgingChange({ path, before, after }: FileToJudge, { judges, base }: HoldFacts): string | undefined {
  if (CI_FILE.test(path)) return `changes the CI file ${path}`;
  if (judges.files.has(path)) return `changes ${path}, which a check or reviewer runs`;
  const changed = [...(judges.parts.get(path) ?? [])].filter(
    (name) => !isSameOrMore(path, partText(path, plain(before()), name), partText(path, plain(after()), name)),
  );
  const kind = path.endsWith('.json') ? 'script' : 'target';
  if (changed.length > 0) return `changes the ${kind} ${changed.map((name) => `\`${name}\``).join(', ')} in ${path}`;
  const part = settingsPartOf(path);
  const isChanged = isSettingsFile(path, judges) || (part && part(plain(before())) !== part(plain(after())));
  return isChanged && !isInNewFolder(path, base)
    ? `changes the settings of a test runner or reviewer in ${path}`
    : undefined;
}

/** A test that is moved must keep the kind of name by which its runner finds it. */
function lostTest({ path, from, isDeleted, before, after }: FileToJudge, { paths }: TreeFiles): string | undefined {
  if (!isTestFile(from ?? path)) return undefined;
  if (isDeleted) return `deletes the test ${path}`;
  if (!from) return !after().trim() && before().trim() ? `empties the test ${path}` : undefined;
  const [old, now] = [testNameOf(from), testNameOf(path)];
  const isInUse = (name: RegExp): boolean =>
    [...paths].some((one) => name.test(one) && posix.extname(one) === posix.extname(path));
  const isStillTest = old ? now && (now === old || isInUse(now)) : isTestFile(path);
  return isStillTest ? undefined : `renames the test ${from} to ${path}, where its runner may not find it`;
}

export function holdsOf(changes: FileToJudge[], facts: HoldFacts): Hold[] {
  return changes.flatMap((change): Hold[] => {
    const { path, from } = change;
    const left = from ? [{ path: from, isDeleted: true, before: () => facts.base.read(from), after: () => '' }] : [];
    const lost = lostTest(change, facts.base);
    if (lost) return [{ path: from ?? path, why: lost }];
    return [...left, change].flatMap((one): Hold | [] => {
      const why = judgingChange(one, facts) ?? lostMember(one, facts);
      if (why) return { path: one.path, why };
      return facts.isListed(one.path)
        ? { path: one.path, why: `changes ${one.path}, which \`land.hold\` names`, isListed: true }
        : [];
    });
  });
}

export function holdSummary(holds: Hold[]): string {
  const worstFirst = [...holds.filter(({ isListed }) => !isListed), ...holds.filter(({ isListed }) => isListed)];
  return shortList(
    worstFirst.map(({ why }) => why),
    REASONS_GIVEN,
  );
}
