import { readFileSync } from 'node:fs';
import { packageFile } from '../system/program.js';
import type { Repository } from '../system/repository.js';

/** The text of the config that `init` writes. */
export async function starterConfig(_repository: Repository): Promise<string> {
  return readFileSync(packageFile('templates', 'starter-config.yaml'), 'utf8');
}
