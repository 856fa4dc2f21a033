import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { maskSecrets, secretValues } from '../../src/core/answers/masking.js';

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

test('ordinary output stays as it is', () => {
  const text = 'ssh://git@host/a https://host/@scope/a Unexpected token: CloseCurlyBraceToken, commit a1b2c3d4e5f6a7b8';
  assert.is(maskSecrets(text, []), text);
});

test.run();
