// Finds secrets with secretlint. That is slow to load, so the hooks reach this file only through `import()`.
import { extname } from 'node:path';
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { creator } from '@secretlint/secretlint-rule-preset-recommend';
import type { RawFinding } from '../records/reviews.js';
import { isMadeUp } from './secret-rules.js';

// The profiler keeps every mark, and searches them all at each new one: a few thousand files would take minutes.
secretLintProfiler.mark = () => {};

const RULE_PREFIX = '@secretlint/secretlint-rule-';
const config = {
  rules: [
    {
      id: creator.meta.id,
      rule: creator,
      rules: [{ id: `${RULE_PREFIX}aws`, options: { enableIDScanRule: true } }],
    },
  ],
};

async function lint(path: string, content: string) {
  const { messages } = await lintSource({
    source: { filePath: path, content, ext: extname(path), contentType: 'text' },
    options: { config, maskSecrets: false, noPhysicFilePath: true },
  });
  return messages;
}

/** The parts of a text that look like secrets. */
export async function secretsIn(text: string): Promise<string[]> {
  return (await lint('output.log', text)).map(({ range: [from, to] }) => text.slice(from, to));
}

/** secretlint's own messages quote the secret, so only its kind is passed on. */
export async function findSecrets(path: string, content: string): Promise<RawFinding[]> {
  const messages = await lint(path, content);
  const real = messages.filter(({ data }) => !data || !Object.values(data).some((value) => isMadeUp(String(value))));
  return real.map(({ ruleId, messageId, loc }) => ({
    level: 'error',
    rule: `secret/${ruleId.replace(RULE_PREFIX, '')}`,
    message: `this looks like a secret (${messageId}): take it out of the file, and have it revoked if it is real`,
    path,
    line: loc.start.line,
    endLine: loc.end.line,
  }));
}
