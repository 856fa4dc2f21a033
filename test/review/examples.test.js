import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findConflictMarkers } from '../../src/review/marker-rules.js';
import { findSecrets } from '../../src/toolchain/secrets.js';

// In pieces, so that no scanner takes this file for a leak.
const url = (scheme, rest) => `${scheme}:${'//'}${rest}`;
const RANDOM = 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx';

for (const text of [
  url('postgresql', 'postgres:postgres@localhost/test'),
  url('postgres', '<user>:<password>@host'),
  url('postgres', 'app:changeme@db'),
  url('postgres', 'app:CHANGE_ME@db.acme.io:5432/shop'),
  url('postgres', 'shop:shop_dev@127.0.0.1/shop'),
  url('mysql', 'root:mysecretpassword@db.example.com/x'),
  url('mysql', '%s:%(password)s@%s'),
  url('mongodb+srv', 'me:[your-password]@cluster0.mongodb.net'),
  url('https', 'deploy:your_password_here@git.acme.io/x.git'),
  `ghp_${'x'.repeat(36)}`,
  ['xoxb', 'your', 'bot', 'token'].join('-'),
  ['AKIA', 'I44QH8DHB', 'EXAMPLE'].join(''),
  `AWS_ACCOUNT_ID=${123456789012}`,
]) {
  test(`made up: ${text}`, async () => {
    assert.equal(await findSecrets('README.md', `Use \`${text}\` here.\n`), []);
  });
}

for (const text of [
  url('postgres', 'app:Xk29fj3LqW@localhost/test'),
  url('postgres', 'shop:shop@db.acme.io/shop'),
  url('postgres', 'admin:SuperSecret123@db.acme.io/shop'),
  url('postgres', 'app:changeme@Xk29fj3LqW@db/shop'),
  `"${url('postgres', 'app:changeme@db/a')}","${url('postgres', 'app:Xk29fj3LqW@db/b')}"`,
  url('https', `deploy:${RANDOM}@git.example.com/x.git`),
  `ghp_${RANDOM}`,
  `ghp_${'x'.repeat(8)}${RANDOM.slice(8)}`,
  ['AKIA', 'Z7Q3RLM2', 'KD5W6HNB'].join(''),
]) {
  test(`could be real: ${text.slice(0, 18)}…${text.slice(-22)}`, async () => {
    assert.ok((await findSecrets('README.md', `Use \`${text}\` here.\n`)).length > 0);
  });
}

const SIGNS = { '<': `${'<'.repeat(7)} HEAD`, '=': '='.repeat(7), '>': `${'>'.repeat(7)} side` };

for (const [path, sketch, expected] of [
  ['a.md', '```diff < a = b > ```', []],
  ['a.MDX', '~~~ < = > ~~~~', []],
  ['a.md', '```` ``` < = > ``` ````', []],
  ['a.md', '``` < ``` text ``` > ```', []],
  ['a.adoc', '---- < = > ----', []],
  ['a.md', '``` a ``` < = >', [4, 6]],
  ['a.md', '``` < = >', [2, 4]],
  ['a.md', '```a``` < = > ```', [2, 4]],
  ['a.md', '``` < a ``` = b ``` > ```', [2, 8]],
  ['a.js', '``` < = > ```', [2, 4]],
]) {
  test(`in ${path}, the markers of ${sketch} count on the lines [${expected}]`, () => {
    for (const end of ['\n', '\r\n']) {
      const text = sketch.split(' ').map((word) => (SIGNS[word] ?? word) + end);
      assert.equal(
        findConflictMarkers(path, text.join('')).map(({ line }) => line),
        expected,
      );
    }
  });
}

test.run();
