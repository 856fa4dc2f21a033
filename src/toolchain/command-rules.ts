// Which scripts and files the config's commands run, and so judge an agent's work.
import { posix } from 'node:path';

const INTERPRETER =
  /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|zx|python[\d.]*|ruby|perl|php|pwsh|powershell|lua)$/;
/** The program that a line of shell starts, after any assignments and keywords. */
const FIRST_PROGRAM = /^\s*[@(]*(?:(?:\w+=\S*|exec|env|then|do|if|!|time)\s+)*["']?([^\s"']+)/;
/** After these, an interpreter's files are the input of some other program. */
const OTHER_PROGRAM = /^(-m|--test|--check|test|lint|fmt)$/;
const LOADS_FILE = /^(-c|--(config|require|import|loader|rcfile|settings))$/;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently|wireit|--run)$/;
const IN_EVERY_PACKAGE = /^(-r|-ws?|-C|-F|--(workspaces?|recursive|filter|prefix|dir|cwd)|workspaces?|turbo|nx|lerna)$/;
const INSTALLS = /^(npm|pnpm|yarn|bun) (ci|install|i)\b|^yarn$/;
export const RUN_BY_INSTALL = ['preinstall', 'install', 'postinstall', 'prepare'];
const TASK_FILES: Record<string, string[]> = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile', '.justfile'],
};
const CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|groovy|scala|cs|php|swift|exs?|c|cc|cpp|sh|bats|lua|dart|feature)$/;

/** The ways in which runners tell a test by its name. */
const TEST_NAMES = [
  /\.test\.\w+$/,
  /\.spec\.\w+$/,
  /\.cy\.\w+$/,
  /_test\.\w+$/,
  /_spec\.\w+$/,
  /-test\.\w+$/,
  /(^|\/)test_[^/]*$/,
  /(^|\/)test-[^/]*\.[cm]?js$/,
  /(Tests?|Spec)\.\w+$/,
  /[a-z\d]IT\.(java|kt)$/,
  /\.(bats|feature)$/,
  /^tests?\.([cm]?[jt]s|py)$|(^|\/)tests\.(py|rs)$/,
];
const TEST_FOLDER = /(^|\/)(tests?|__tests__|spec)\//;
const TOOL_PATH = /(^|\/)(scripts?|tools?|tooling|\.?ci|build)[/.]/;

/** The files of one tree. */
export interface TreeFiles {
  paths: ReadonlySet<string>;
  /** Empty for a file that the tree lacks. */
  read(path: string): string;
}

export interface Judges {
  /** Script files, each of which counts as a whole. */
  files: Set<string>;
  /** For each package.json, Makefile and justfile, the scripts or targets that are run. Some may not exist yet. */
  parts: Map<string, Set<string>>;
  /** The names of all programs that are started. */
  programs: Set<string>;
}

/** The pattern by which a file is named as a test, if it is. */
export function testNameOf(path: string): RegExp | undefined {
  return CODE.test(path) && !/^(scripts?|tools?)\/test[-_]/.test(path)
    ? TEST_NAMES.find((name) => name.test(path))
    : undefined;
}

/** Some runners take every file in a folder of tests. Helpers and fixtures are no tests. */
export function isTestFile(path: string): boolean {
  const isSupport =
    /(^|\/)_*(fixtures?|helpers?|support|utils?|mocks?|testdata|snapshots|init|conftest|setup)_*[./]/.test(path);
  return testNameOf(path) !== undefined || (CODE.test(path) && TEST_FOLDER.test(path) && !isSupport);
}

/** A manifest that cannot be read has no keys, and fails the checks by itself. */
export function manifestOf(text: string): Record<string, Record<string, string> | undefined> {
  try {
    return Object(JSON.parse(text.replace(/^\uFEFF/, '')));
  } catch {
    return {};
  }
}

/** The text of a Maven or Gradle file without its comments. */
export function withoutComments(text: string): string {
  return text.replace(/<!--[\s\S]*?-->|^[ \t]*\/\*[\s\S]*?\*\/|(^|[ \t])\/\/.*/gm, '');
}

/** Every rule for this target in a Makefile or justfile: its first line, and the indented lines below. */
function rulesOf(text: string, target: string): string[] {
  const rules = text.replace(/\\\r?\n/g, ' ').match(/^[^\s#:=][^:=\n]*:(?!:?=).*(\n(?:[ \t].*|\r?$))*/gm) ?? [];
  return rules
    .filter((rule) => rule.split(':')[0]?.replace(/^@/, '').split(/\s+/).includes(target))
    .map((rule) => rule.trimEnd());
}

/** What a script or target does. For a target that includes the variables that name its programs and their options. */
export function partText(path: string, text: string, name: string): string | undefined {
  if (path.endsWith('package.json')) return manifestOf(text).scripts?.[name];
  const rules = rulesOf(text, name).join('\n');
  const used = [...rules.replace(/^\S.*/gm, '').matchAll(/\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g)].map(
    ([, a, b]) => a ?? b ?? '',
  );
  const variables = used
    .filter((one) => !/^(.*_)?(SRCS?|SOURCES?|OBJS?|OBJECTS|FILES|HEADERS)$/i.test(one))
    .flatMap((one) => text.match(new RegExp(`^(export |override )?${one} *[:?+]*=.*`, 'gm')) ?? []);
  return rules ? [rules, ...variables].join('\n') : undefined;
}

/** Whether a script or target is as before, but for more tests to run or, in a Makefile, more sources to build. */
export function isSameOrMore(path: string, before: string | undefined, after: string | undefined): boolean {
  if (before === undefined || after === undefined) return before === after;
  const old = before.split(/\s+/);
  const isNewPath = (word: string): boolean => /^[\w.][\w./@-]*$/.test(word) && !old.includes(word);
  const words = after
    .replace(/ && (\S+) (\S+)(?= &&|$)/g, (step, program, file) =>
      INTERPRETER.test(program) && isNewPath(file) && isTestFile(file) ? '' : step,
    )
    .split(/\s+/);
  const leavesOutFrom = words.findIndex((word) => /ignore|exclude|skip|deselect|^rm$/i.test(word));
  const isAdded = (word: string, at: number): boolean => {
    if (!isNewPath(word) || (leavesOutFrom >= 0 && at > leavesOutFrom)) return false;
    // Right after an interpreter it would run in place of the old one.
    if (INTERPRETER.test(words[at - 1] ?? '')) return false;
    // Naming a test narrows a runner that was given none, and so ran all.
    return isTestFile(word)
      ? old.some(isTestFile)
      : !path.endsWith('.json') && (CODE.test(word) || /\.[oh]$/.test(word));
  };
  return words.filter((word, at) => !isAdded(word, at)).join(' ') === old.join(' ');
}

class Walk {
  readonly judges: Judges = { files: new Set(), parts: new Map(), programs: new Set() };
  private readonly manifests: string[];
  /** The script that is being read lies among the tests. */
  private isInTest = false;

  constructor(private readonly tree: TreeFiles) {
    this.manifests = [...tree.paths].filter((path) => posix.basename(path) === 'package.json');
  }

  /** No shell is run: the text is only split into commands and words, which finds too much rather than too little. */
  text(text: string, from: string): void {
    let folder = from;
    for (const line of text.replace(/^\s*#.*/gm, '').split(/[;|&\n`]|\$\((?!MAKE|dirname)/)) {
      const words = line
        .replace(/\$[({]MAKE[)}]/g, 'make')
        .split(/[\s"'=]+/)
        .map((word) => word.replace(/^[@(]+|\)+$/g, ''))
        .filter(Boolean);
      if (words[0] === 'cd' && words[1] && !words[1].includes('$')) folder = posix.join(folder, words[1]);
      else this.command(words, folder, FIRST_PROGRAM.exec(line)?.[1]);
    }
  }

  private command(words: string[], folder: string, program = ''): void {
    const names = words.map((word) => posix.basename(word));
    for (const name of names) this.judges.programs.add(name);
    if (program.includes('/')) this.file(program, folder);
    let wantsScript = false;
    for (const [at, word] of words.entries()) {
      if (OTHER_PROGRAM.test(word)) wantsScript = false;
      const isLoaded = LOADS_FILE.test(words[at - 1] ?? '');
      if ((wantsScript || isLoaded) && this.file(word, folder) && !isLoaded) wantsScript = false;
      if (INTERPRETER.test(names[at] ?? '') && (word !== '.' || at === 0)) wantsScript = true;
      if (words[at - 1] === '-m') this.file(`${word.replaceAll('.', '/')}.py`, folder);
    }
    const runner = names.findIndex((name) => SCRIPT_RUNNER.test(name));
    if (runner >= 0) this.scripts([names[runner] ?? '', ...words.slice(runner + 1)], folder);
    const maker = names.findIndex((name) => Object.hasOwn(TASK_FILES, name));
    if (maker >= 0) this.targets(TASK_FILES[names[maker] ?? ''] ?? [], words.slice(maker + 1), folder);
  }

  /** Tells whether the word names a file. A script finds its neighbours through a variable, as in `$HERE/lint.sh`. */
  private file(word: string, folder: string, homes = [folder]): boolean {
    const typed = word.replace(/^(.*\$[^/]*)?\//, '');
    const near = typed === word ? homes : [...homes, '.', ...[...this.judges.files].map(posix.dirname)];
    const path = near.map((home) => posix.join(home, typed)).find((one) => this.tree.paths.has(one));
    if (!path || testNameOf(path) || this.judges.files.has(path)) return path !== undefined;
    // A check may run the product itself.
    const isProduct = this.isInTest ? !TEST_FOLDER.test(path) : /(^|\/)src\//.test(path);
    if (isProduct && !TOOL_PATH.test(path)) return true;
    this.judges.files.add(path);
    const [text, home] = [this.tree.read(path), posix.dirname(path)];
    if (!/\.([cm]?[jt]s|py)$/.test(path)) {
      const outer = this.isInTest;
      this.isInTest ||= TEST_FOLDER.test(path);
      if (/\.(ba|z)?sh$/.test(path) || /^#!.*sh\b/.test(text))
        this.text(text.replace(/"?\$\(dirname [^)]*\)"?/g, '$HERE'), folder);
      this.isInTest = outer;
      return true;
    }
    // In a folder of tools, a script's neighbours are its helpers. Elsewhere they are tests, or the code under test.
    if (!TOOL_PATH.test(`${home}/`)) return true;
    for (const [, name = ''] of text.matchAll(/(?:from|import|require)[ (]+["'](\.\/[^"']+)["']/g)) {
      for (const ending of ['', '.js', '.ts']) this.file(`${name}${ending}`, folder, [home]);
    }
    return true;
  }

  private scripts(words: string[], folder: string): void {
    const isInstall = INSTALLS.test(words.join(' '));
    const own = posix.join(folder, 'package.json');
    const isEverywhere = isInstall || words.some((word) => IN_EVERY_PACKAGE.test(word));
    const asked = isInstall
      ? RUN_BY_INSTALL
      : words.slice(1).flatMap((word) => (word === 't' ? 'test' : word.replace(/^npm:/, '').split(',')));
    for (const manifest of this.manifests.filter((path) => isEverywhere || path === own)) {
      const { scripts = {} } = manifestOf(this.tree.read(manifest));
      const isAsked = (name: string): boolean =>
        asked.some(
          (word) =>
            word === name || (word.includes('*') && !word.startsWith('*') && name.startsWith(word.split('*')[0] ?? '')),
        );
      const names = isInstall
        ? asked
        : Object.keys(scripts)
            .filter(isAsked)
            .flatMap((name) => [`pre${name}`, name, `post${name}`]);
      for (const name of names.filter((one) => this.isNew(manifest, one)))
        this.text(`${scripts[name] ?? ''}`, posix.dirname(manifest));
    }
  }

  private targets(fileNames: string[], words: string[], from: string): void {
    const after = (flag: string): string | undefined =>
      words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined;
    const folder = posix.join(from, after('-C') ?? '.');
    const path = [after('-f') ?? fileNames]
      .flat()
      .map((name) => posix.join(folder, name))
      .find((one) => this.tree.paths.has(one));
    if (!path) return;
    const text = this.tree.read(path);
    const named = words.filter((word) => rulesOf(text, word).length > 0);
    const wanted = named.length > 0 ? named : [/^(\w[\w-]*)[^:=\n]*:(?!:?=)/m.exec(text)?.[1] ?? ''];
    for (const target of wanted) {
      if (!this.isNew(path, target)) continue;
      const lines = rulesOf(text, target).flatMap((rule) => rule.split('\n'));
      const needed = lines.filter((line) => /^\S/.test(line)).flatMap((line) => line.split(':')[1]?.split(/\s+/) ?? []);
      wanted.push(...needed.filter((one) => rulesOf(text, one).length > 0));
      for (const line of lines.filter((one) => /^\s/.test(one))) this.text(line, folder);
    }
  }

  /** Notes the part, and tells whether it has yet to be followed. */
  private isNew(path: string, name: string): boolean {
    const names = this.judges.parts.get(path) ?? new Set();
    this.judges.parts.set(path, names);
    const isNew = !names.has(name);
    names.add(name);
    return isNew;
  }
}

export function judgesOf(commands: string[][], tree: TreeFiles): Judges {
  const walk = new Walk(tree);
  for (const [program = '', ...args] of commands) {
    // `sh -c <text>` holds commands of its own.
    const inline = /sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '') ? args[1] : undefined;
    walk.text(inline ?? [program, ...args].join(' '), '.');
  }
  return walk.judges;
}
