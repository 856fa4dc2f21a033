import { trackedFiles } from '../../system/git/working-files.js';
import { forCall, type Workspace } from '../workspace.js';
import { mailCopy } from './mail-copy.js';
import { refusalLog } from './refusal-log.js';

/** The costly readers, which the feed and the look-ups share. Each keeps what it has read. */
export interface Sources {
  files: ReturnType<typeof trackedFiles>;
  threads: ReturnType<typeof mailCopy>;
  refusals: ReturnType<typeof refusalLog>;
}

export function boardSources({ repository }: Workspace): Sources {
  return { files: trackedFiles(repository), threads: mailCopy(), refusals: refusalLog() };
}

/** A page that is signed in is the person, whoever started the server and in whichever folder. */
export function forPage(server: Workspace): Workspace {
  return { ...forCall(server), door: 'board', evidence: {}, cwd: server.repository.root };
}
