// Reads CODEOWNERS as GitHub does, and GitLab's sections too.
import type { Project } from './project-rules.js';

/** In the order in which GitHub looks for it, and then GitLab's. */
const FILES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'];
const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

export interface Codeowners {
  /** The owners that `*` names, or ''. */
  fallback: string;
  /** A file's owners as one sorted string, or '' if it has none. The last rule that matches decides. */
  of(file: string): string;
}

/** As in .gitignore, but `[a-z]` and `!` mean nothing, and `docs/*` leaves out what lies deeper. */
function expressionFor(pattern: string): RegExp {
  const start = /\/./.test(pattern) ? '^' : '(?:^|/)';
  const end = pattern.endsWith('/') ? '/' : pattern.endsWith('/*') ? '$' : '(?:/|$)';
  const body = pattern
    .replace(/^\/|\/$/g, '')
    .replace(
      /(?<=^|\/)\*\*(?:\/|$)|\\?./gu,
      (token) => WILDCARDS[token] ?? token.replace(/^\\/, '').replace(/[$()*+.?[\\\]^{|}]/, '\\$&'),
    );
  return new RegExp(start + body + end, 's');
}

export function readCodeowners({ files, text }: Pick<Project, 'files' | 'text'>): Codeowners {
  // GitLab's `[Section] @team` gives its owners to the rules under it that name none.
  let sectionOwners = '';
  const rules = text(FILES.find((file) => files.includes(file)) ?? '')
    .split(/\r\n?|\n/)
    .flatMap((line) => {
      const rule = line.replace(/(^|\s)#.*/, '').trim();
      const section = /^\^?\[[^\]]+\](?:\[\d+\])?(\s.*|$)/.exec(rule);
      const [pattern = '', ...named] = (section ? ` ${section[1]?.trim()}` : rule).split(/(?<!\\)\s+/);
      const owners = named.join(' ').toLowerCase().split(' ').sort().join(' ');
      if (section) sectionOwners = owners;
      return pattern ? { pattern, expression: expressionFor(pattern), owners: owners || sectionOwners } : [];
    })
    .reverse();
  return {
    fallback: rules.find(({ pattern }) => /^(\*|\/?\*\*(\/\*)?)$/.test(pattern))?.owners ?? '',
    of: (file) => rules.find(({ expression }) => expression.test(file))?.owners ?? '',
  };
}
