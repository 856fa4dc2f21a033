import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { maskSecrets, secretValues } from '../../src/base/masking-rules.js';

test('credentials in an address, labelled values and known values are masked', () => {
  const known = secretValues({
    DB_PASSWORD: 'open-sesame',
    TOKEN_FILE: '/run/token',
    TOKENIZER: 'bert',
    LANG: 'en_GB.UTF-8',
  });
  assert.equal(known, ['open-sesame']);
  assert.is(
    maskSecrets(
      '\'https://abc@host/a\' http://u:p@ss@host open-sesame Bearer a1b2c3d4e5f6a7b8c9 "apiKey": "a1b2c3d4e5f6a7b8"',
      known,
    ),
    '\'https://***@host/a\' http://***@host *** Bearer *** "apiKey": "***"',
  );
});

test('secrets are known by many names, and by where they are sent', () => {
  const names = [
    'GITLAB_PAT',
    'DB_PASS',
    'DB_PWD',
    'NPM_AUTH',
    'STRIPE_KEY_LIVE',
    'APP_SECRET',
    'PWD',
    'PATH',
    'SSH_AUTH_SOCK',
  ];
  assert.equal(
    secretValues(Object.fromEntries(names.map((name) => [name, `/value/${name}`]))),
    names.slice(0, 6).map((name) => `/value/${name}`),
  );
  assert.is(
    maskSecrets('Authorization: Basic dXNlcjpwYXNz /a?access_token=onlyletters&b=1', []),
    'Authorization: Basic *** /a?access_token=***&b=1',
  );
});

test('ordinary output stays as it is', () => {
  const text = 'ssh://git@host/a https://host/@scope/a Unexpected token: CloseCurlyBraceToken, commit a1b2c3d4e5f6a7b8';
  assert.is(maskSecrets(text, []), text);
});

test.run();
