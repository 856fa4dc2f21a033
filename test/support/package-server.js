// Serves a folder of packages on loopback, to npm, Yarn, Bun, pip, uv, Poetry and Cargo. It is a process of its own, since
// the tests wait for their commands synchronously.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { emptyFolder, ok } from './sandbox.js';

const SERVER = `
  const server = http.createServer(({ url }, response) => {
    const file = '.' + url + (url.endsWith('/') ? 'index.html' : '');
    const type = url.endsWith('/') ? 'text/html' : 'application/json';
    fs.readFile(file, (error, data) => response.writeHead(error ? 404 : 200, { 'content-type': type, 'cache-control': 'no-store' }).end(data));
  }).listen(0, '127.0.0.1', () => console.log(server.address().port));
  process.stdin.on('end', process.exit).resume();`;

/** Packs what this Python has installed as wheels: the named distributions, and all that they need. */
const REPACK = `
import sys, zipfile, re, importlib.metadata as meta
from packaging.requirements import Requirement
names = sys.argv[1:]
for name in names:
    dist = meta.distribution(name)
    listed = [Requirement(line) for line in dist.requires or []]
    needs = [one.name for one in listed if not one.marker or one.marker.evaluate({'extra': ''})]
    names += [one for one in needs if one not in names]
    stem = re.sub(r'[-.]', '_', dist.name).lower() + '-' + dist.version
    with zipfile.ZipFile('files/' + stem + '-py3-none-any.whl', 'w') as wheel:
        site = dist.locate_file('')
        tops = (dist.read_text('top_level.txt') or dist.name.lower()).split()
        own = [file for top in tops for file in [*site.glob(top + '.py'), *site.glob(top + '/**/*')] if file.is_file() and file.suffix != '.pyc']
        for file in own: wheel.write(file, file.relative_to(site))
        head = ['Metadata-Version: 2.1', 'Name: ' + dist.name, 'Version: ' + dist.version] + ['Requires-Dist: ' + one for one in needs]
        info = {'METADATA': '\\n'.join(head), 'WHEEL': 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any', 'entry_points.txt': dist.read_text('entry_points.txt') or ''}
        for file, text in info.items(): wheel.writestr(stem + '.dist-info/' + file, text + '\\n')
        wheel.writestr(stem + '.dist-info/RECORD', ''.join(file + ',,\\n' for file in wheel.namelist()))
    print(stem)`;

export async function packageServer() {
  const folder = emptyFolder().write({ 'files/.keep': '' });
  const child = spawn(process.execPath, ['-e', SERVER], { cwd: folder.cwd, stdio: ['pipe', 'pipe', 'inherit'] });
  const url = `http://127.0.0.1:${Number(await once(child.stdout, 'data'))}`;
  const hashOf = (file, kind, encoding) =>
    createHash(kind)
      .update(readFileSync(folder.path(file)))
      .digest(encoding);
  const pack = (file, files) => {
    const source = emptyFolder().write(files);
    const [top] = Object.keys(files)[0].split('/');
    ok(source.run('tar', ['czf', folder.path(file), top]));
  };
  const listWheel = (stem) => {
    const name = `${stem}-py3-none-any.whl`;
    const link = `<a href="/files/${name}#sha256=${hashOf(`files/${name}`, 'sha256', 'hex')}">${name}</a>`;
    folder.write({ [`simple/${stem.split('-')[0].replaceAll('_', '-')}/index.html`]: `<!DOCTYPE html>${link}` });
  };
  const releases = {};
  const release = (key, entry) => {
    releases[key] = [...(releases[key] ?? []), entry];
    return releases[key];
  };
  return {
    url,
    stop: () => child.stdin.end(),
    npm(name, version) {
      const file = `files/${name}-${version}.tgz`;
      pack(file, { 'package/package.json': JSON.stringify({ name, version }), 'package/index.js': '\n' });
      const dist = {
        tarball: `${url}/${file}`,
        shasum: hashOf(file, 'sha1', 'hex'),
        integrity: `sha512-${hashOf(file, 'sha512', 'base64')}`,
      };
      const versions = Object.fromEntries(release(`npm ${name}`, [version, { name, version, dist }]));
      folder.write({ [`npm/${name}`]: JSON.stringify({ name, 'dist-tags': { latest: version }, versions }) });
    },
    /** The name must have at least four letters. */
    crate(name, version) {
      const [file, top] = [`files/${name}-${version}.crate`, `${name}-${version}`];
      pack(file, {
        [`${top}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "${version}"\n`,
        [`${top}/src/lib.rs`]: '\n',
      });
      const row = JSON.stringify({ name, vers: version, deps: [], features: {}, cksum: hashOf(file, 'sha256', 'hex') });
      folder.write({
        'crates/config.json': JSON.stringify({ dl: `${url}/files/{crate}-{version}.crate` }),
        [`crates/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: `${release(`crate ${name}`, row).join('\n')}\n`,
      });
    },
    wheels(python, ...names) {
      for (const stem of ok(folder.run(python, ['-c', REPACK, ...names]))
        .stdout.trim()
        .split('\n'))
        listWheel(stem);
    },
  };
}
