// The commands for Bundler.
import type { Check } from '../../policy/land-settings.js';
import { firstFile, hasFile, type Project } from '../project-rules.js';
import { inFolder, managed, projectFolders, type Toolchain, words } from './shared-rules.js';

/** Bundler 4 has no `--frozen`, and earlier ones write that flag into the checkout's settings. */
const FROZEN = 'env BUNDLE_FROZEN=true bundle';
const BUNDLER = {
  lockfiles: ['Gemfile.lock'],
  install: `${FROZEN} install`,
  unlocked: 'bundle install',
  relock: 'bundle lock',
};

/** Where no task has that name, `rake test` takes the folder `test` for a finished task, and passes. */
const TEST_TASK = /TestTask\.(new|create)\b(?![ (]+[:"'](?!test\b))|\.load_tasks\b|\btask[ (]+[:"']?test\b/;

function rubyChecks(project: Project): Check[] {
  const exec = words(`${firstFile(project, 'Gemfile.lock') ? FROZEN : 'bundle'} exec`);
  const loadAll = (folder: string, names: string): string[] => [
    ...words(`ruby -Ilib -I${folder} -e`),
    `Dir.glob('./${folder}/**/${names}.rb').each { |file| require file }`,
  ];
  const usesRspec = project.files.some(
    (file) =>
      file === '.rspec' || (/^(Gemfile(\.lock)?|[^/]*\.gemspec)$/.test(file) && /\brspec/.test(project.text(file))),
  );
  const specs = usesRspec ? ['rspec'] : loadAll('spec', '*_spec');
  const tests = TEST_TASK.test(project.text('Rakefile')) ? ['rake', 'test'] : loadAll('test', '{*_test,test_*}');
  return [
    ...(hasFile(project, /^spec\/.*_spec\.rb$/) ? [{ name: 'specs', command: [...exec, ...specs] }] : []),
    ...(hasFile(project, /^test\/(.*_test|(.*\/)?test_(?!helper)[^/]*)\.rb$/)
      ? [{ name: 'tests', command: [...exec, ...tests] }]
      : []),
  ];
}

/** A Gemfile with no tests is there for a tool, such as Jekyll or fastlane. */
function ruby(project: Project): Toolchain[] {
  const checks = firstFile(project, 'Gemfile') ? rubyChecks(project) : [];
  return checks.length > 0 ? [{ ...managed(project, BUNDLER), checks }] : [];
}

export function everyRuby(project: Project): Toolchain[] {
  return [...ruby(project), ...projectFolders(project, ['Gemfile']).flatMap((one) => inFolder(project, one, ruby))];
}
