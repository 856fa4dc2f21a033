// What programs can rely on in a built package, as lines of text: commands, flags, tools, exports, config keys, routes,
// and the keys of what each answers. `node test/support/surface.js <package folder>` prints them.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { closeSessions, connect } from './mcp.js';
import { ok, repository } from './sandbox.js';
import { asked, feed, started, stopAll } from './serve.js';
import { COMMANDS, FILES, METHODS, ROUTES, TOOLS } from './surface-calls.js';

/** Each key's path and type. */
function keysOf(name, value) {
  if (value === null || value === undefined) return value === null ? [name] : [];
  if (Array.isArray(value)) return [name, `${name}: array`, ...value.flatMap((item) => keysOf(`${name}[]`, item))];
  const inner = typeof value === 'object' ? Object.entries(value) : [];
  return [name, `${name}: ${typeof value}`, ...inner.flatMap(([key, item]) => keysOf(`${name}.${key}`, item))];
}

/** Each key and listed value that a JSON Schema accepts. */
function acceptedBy(name, schema) {
  if (typeof schema !== 'object') return [];
  return [
    name,
    ...[schema.enum ?? schema.const ?? []].flat().map((value) => `${name} = ${value}`),
    ...(schema.required ?? []).map((key) => `${name} needs ${key}`),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((choice) => acceptedBy(name, choice)),
    ...acceptedBy(`${name}[]`, schema.items),
    ...acceptedBy(`${name}.*`, schema.additionalProperties),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => acceptedBy(`${name}.${key}`, inner)),
  ];
}

function commandsOf(cli, words = []) {
  const help = ok(cli(...words, '--help')).stdout.split('\nExample')[0];
  const [usage] = help.split('\n');
  const name = ['command', ...words].join(' ');
  const flags = [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( [<[])?/gm)].flatMap(([, short, long, value]) =>
    [short ?? [], long].flat().map((flag) => `${name} ${flag}${value ? ' <value>' : ''}`),
  );
  if (usage.includes('[command]')) {
    const inner = [...help.matchAll(/^ {2}(?!help )([a-z][a-z-]*)(?= )/gm)];
    return [name, ...flags, ...inner.flatMap(([, word]) => commandsOf(cli, [...words, word]))];
  }
  const places = usage.match(/<.*?>|\[(?!options|--).*?]/g) ?? [];
  const takes = places.flatMap((place, at) => [
    `${name} argument ${at + 1}`,
    ...(place.includes('...') ? [`${name} argument ${at + 1} repeats`] : []),
    ...(place.startsWith('<') ? [`${name} needs argument ${at + 1}`] : []),
  ]);
  return [name, ...flags, ...takes];
}

async function routesOf(repo, program) {
  const server = started(repo, ['serve', '--json', '--port', '0'], [process.execPath, program]);
  await server.until(() => server.stdout.endsWith('\n}\n'));
  const printed = JSON.parse(server.stdout);
  const url = `http://127.0.0.1:${printed.port}/`;
  const signedIn = JSON.parse((await asked(`${url}board/pass`, { method: 'POST', token: repo.adminToken })).text);
  const stream = await feed({ url }, signedIn.pass);
  await server.until(() => stream.updates().length > 0);
  // The rest of the feed is the page's own business.
  const lines = [...keysOf('json serve', printed), ...keysOf('http pass', signedIn), `http feed ${stream.status}`];
  for (const [method, route] of ROUTES) {
    lines.push(`http ${method} /${route} ${(await asked(url + route, { method })).status}`);
  }
  return lines;
}

export async function surfaceOf(root) {
  const program = path.join(root, 'dist', 'comunicate.cjs');
  const read = (file) => readFileSync(path.join(root, file), 'utf8');
  const repo = repository({ files: FILES, remote: true });
  const cliOf =
    (shell) =>
    (...args) =>
      shell.run(process.execPath, [program, ...args]);
  const lines = [...commandsOf(cliOf(repo)), ...acceptedBy('config', JSON.parse(read('dist/config.schema.json')))];
  const play = (commands) => {
    for (const [who, typed] of commands) {
      const [shell, args] = [who === 'person' ? repo : repo.as(who), typed.split(' ')];
      const run = args[0] === 'git' ? ok(shell.git(...args.slice(1))) : cliOf(shell)(...args, '--json');
      if (args[0] === 'git') continue;
      const printed = JSON.parse(run.stdout);
      if (args[0] === 'create-agent') repo.tokens[args[1]] = printed.token;
      repo.adminToken = printed.adminToken ?? repo.adminToken;
      lines.push(`json (${typed}) exits ${run.code}`, ...keysOf(`json (${typed})`, printed));
    }
  };
  try {
    play(COMMANDS.first);
    const { client, raw } = await connect(repo.as('backend'), [], [program, 'mcp']);
    for (const tool of (await client.listTools()).tools)
      lines.push(...acceptedBy(`tool ${tool.name}`, tool.inputSchema));
    for (const [name, args] of TOOLS(repo))
      lines.push(...keysOf(`result ${name}`, (await raw(name, args)).structuredContent));
    lines.push(...(await routesOf(repo, program)));

    const library = await import(pathToFileURL(path.join(root, 'dist', 'index.js')));
    const workspace = await library.openWorkspace({ cwd: repo.cwd, env: repo.env });
    const agent = workspace.as(repo.tokens.frontend);
    lines.push(...keysOf('library', { ...library }), ...keysOf('workspace', workspace), ...keysOf('as', agent));
    for (const [name, ...args] of METHODS) lines.push(...keysOf(`method ${name}`, await agent[name](...args)));
    await workspace.close();
    for (const [, list] of read('src/index.ts').matchAll(/^export (?:type )?{(.*?)}/gms)) {
      lines.push(...list.match(/\w+(?=\s*(,|$))/g).map((name) => `export ${name}`));
    }
    play(COMMANDS.last);
  } finally {
    await Promise.all([closeSessions(), stopAll()]);
  }
  return [...new Set(lines)].sort();
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log((await surfaceOf(path.resolve(process.argv[2]))).join('\n'));
