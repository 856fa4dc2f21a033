import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import type { Repository } from '../../system/git/repository.js';
import { packageFile } from '../../system/program.js';
import { readDefinitions } from './definitions.js';

/** The text of the config that `init` writes. Agent definitions take the place of its example team. */
export async function starterConfig({ root }: Repository): Promise<string> {
  const template = readFileSync(packageFile('templates', 'starter-config.yaml'), 'utf8');
  const { folder, definitions = [] } = readDefinitions(root) ?? {};
  if (definitions.length === 0) return template;
  const team = definitions.map(({ id }) => `  ${stringify(id).trim()}: { domains: [] }\n`).join('');
  return template.replace(
    /^agents:.*/ms,
    `# Each has the role that its definition in ${folder} gives. Fill in its domains, such as [src/api].\nagents:\n${team}`,
  );
}
