import type { Project } from '../../core/setup/project.js';

/** In the order in which GitHub looks for it, and then GitLab's. */
export const CODEOWNERS_FILES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'];

/** Each rule's pattern as a path from the root: `/src/api/**` is `src/api`. */
export function parseCodeowners(text: string): Project['owned'] {
  // GitLab's `[Section] @team` gives its owners to the rules under it that name none.
  let sectionOwners = '';
  return text.split(/\r?\n/).flatMap((line) => {
    const rule = line.replace(/(^|\s)#.*/, '').trim();
    const section = /^\^?\[[^\]]+\](?:\[\d+\])?(\s.*|$)/.exec(rule);
    if (section) sectionOwners = section[1]?.trim() ?? '';
    const [pattern = '', ...named] = section ? [] : rule.split(/(?<!\\)\s+/);
    const owners = named.sort().join(' ') || sectionOwners;
    const path = pattern.replace(/\\(.)/g, '$1').replace(/^\/|(\/\*{0,2})+$/g, '');
    return path && owners ? { path, owners } : [];
  });
}
