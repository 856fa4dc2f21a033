// How a client's settings start the program.
import { type Client, launcherFile } from '../policy/clients/client.js';

/**
 * A script for `node -e`, since Node cannot load a file while the `package.json` above it has conflict markers. The
 * script finds git's folder and starts the program recorded there, so it needs nothing of the working tree. Only if
 * that fails does it run the launcher, its first argument. The text holds no `$`, `%`, backtick, backslash or double
 * quote, and so means the same to sh, PowerShell and cmd.exe.
 */
function script({ projectVariable }: Client): string {
  return [
    "const read=(f)=>{try{return fs.readFileSync(f,'utf8').trim()}catch{return ''}},at=path.resolve,launcher=process.argv[1];",
    `let root=at(${projectVariable ? `process.env.${projectVariable}||'',` : ''}launcher);`,
    "while(!fs.existsSync(root+'/.git')&&root!=(root=at(root,'..')));",
    "let git=at(root,read(root+'/.git').slice(8)||'.git');git=at(git,read(git+'/commondir'));",
    // Commander, and a worker, would otherwise take the program for a part of this script.
    'process.execArgv=[];',
    "try{const program=read(git+'/comunicate/program');require('module').createRequire(program)(program)}",
    "catch{eval(read(launcher)||fs.readFileSync(at(root,launcher),'utf8'))}",
  ].join('');
}

/** Node's arguments, in front of the program's own. */
export function startArguments(client: Client, root?: string): string[] {
  return ['-e', script(client), root ? `${root}/${launcherFile(client)}` : launcherFile(client)];
}

/** A hook that only tells the agent something says so: should it fail, it must not block a prompt or hold a turn. */
export function hookCommand(client: Client, isGate: boolean): string {
  return `node -e "${script(client)}" ${launcherFile(client)} guard ${client.id}${isGate ? '' : ' tell'}`;
}

/** Whether `connect`, in this version or an earlier one, wrote the command just so. */
export function isGenerated(command: unknown): boolean {
  return /^node (-e "[^"]*" \S+|"\$[^"]*\/comunicate\.cjs"|\.\S*\/comunicate\.cjs) guard \w+( tell| wake)?$/.test(
    String(command),
  );
}

/** The launcher's text, with this client's answers in it. */
export function launcherText(client: Client, template: string): string {
  const printed = (deny?: string): string => {
    const document = client.answer({ deny }, 'PreToolUse', 'before-tool');
    return document ? `${JSON.stringify(document)}\n` : '';
  };
  return template.replace('ANSWERS', () => JSON.stringify({ pass: printed(), deny: printed('REASON') }));
}
