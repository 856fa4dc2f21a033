// The commands for Maven and Gradle. Both fetch as they build, and Gradle keeps to its lockfiles by itself.
import { posix } from 'node:path';
import { firstFile, type Project } from '../project-rules.js';
import { projectFolders, type Toolchain, testsIn } from './shared-rules.js';

const GRADLE_FILES = ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'];

/** A build at the root answers for all below it. One in a folder counts if it has tests, unlike an app's `android`. */
function builds(project: Project, names: string[]): string[] {
  if (firstFile(project, ...names)) return ['.'];
  return projectFolders(project, names).filter((folder) =>
    project.files.some((file) => file.startsWith(`${folder}/`) && /\/src\/(test|(?!android)\w+Test)\//.test(file)),
  );
}

/** The project's wrapper pins the tool's version. On Windows its `.cmd` or `.bat` is found under the same name. */
function program(project: Project, folder: string, wrapper: string, installed: string): string {
  const found = firstFile(project, posix.join(folder, wrapper), wrapper);
  return found ? `./${found}` : installed;
}

/** `verify` also runs the integration tests, and unlike `install` leaves nothing in `~/.m2` for other checkouts to find. */
export function jvm(project: Project): Toolchain[] {
  const maven = builds(project, ['pom.xml']);
  const gradle = builds(project, GRADLE_FILES).filter((folder) => !maven.includes(folder));
  const checks = [
    ...maven.map((folder) => {
      const where = folder === '.' ? [] : ['--file', `${folder}/pom.xml`];
      return testsIn(folder, [program(project, folder, 'mvnw', 'mvn'), '--batch-mode', ...where, 'verify']);
    }),
    ...gradle.map((folder) => {
      const where = folder === '.' ? [] : ['--project-dir', folder];
      return testsIn(folder, [program(project, folder, 'gradlew', 'gradle'), '--no-daemon', ...where, 'check']);
    }),
  ];
  return [{ installs: [], checks, regenerate: [] }];
}
