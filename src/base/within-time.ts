// A time limit for parsing Markdown.
import { createContext, Script } from 'node:vm';

const PARSE_SECONDS = 30;
const sandbox = createContext({});
const runJob = new Script('job()');

/** Some runs of brackets or list markers take any CommonMark parser very long. Only `vm` can interrupt synchronous code. */
export function withinTime<T>(job: () => T, seconds = PARSE_SECONDS): T {
  sandbox.job = job;
  return runJob.runInContext(sandbox, { timeout: seconds * 1000 });
}
