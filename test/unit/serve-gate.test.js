import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Attempts, arrivalFault, publicUrl } from '../../src/doors/http-rules.js';

const urls = [publicUrl('https://Agents.example.com/team/mcp')];
const fault = (host, origin, localAddress = '127.0.0.1') => arrivalFault({ host, origin, localAddress }, '::', urls);

test('a Host must be loopback, the address that was reached, or a given URL', () => {
  for (const host of [
    'localhost:9',
    'LOCALHOST',
    '127.0.0.1:1',
    '[::1]:1',
    'agents.example.com',
    'agents.example.com:443',
  ]) {
    assert.is(fault(host), undefined, host);
  }
  assert.is(fault('192.0.2.7:1', undefined, '::ffff:192.0.2.7'), undefined);
  assert.is(fault('[2001:db8::7]:1', undefined, '2001:db8::7'), undefined);
  const foreign = [
    'other.example',
    'localhost.example',
    '127.0.0.1.example',
    'x@localhost',
    'localhost/x',
    '192.0.2.7',
  ];
  for (const host of [...foreign, '', undefined, '[']) assert.match(fault(host), 'Host', host);
});

test("an Origin must be the server's own", () => {
  assert.is(fault('localhost:1', 'http://localhost:1'), undefined);
  assert.is(fault('127.0.0.1:1', 'https://agents.example.com'), undefined);
  for (const origin of ['http://localhost:2', 'https://other.example', 'null', '']) {
    assert.match(fault('localhost:1', origin), 'Origin', origin);
  }
});

test('--url takes the address of the board or of the endpoint, and nothing else', () => {
  assert.is(urls[0].href, 'https://agents.example.com/team/');
  assert.is(publicUrl(' https://example.com ').href, 'https://example.com/');
  for (const typed of ['example.com', 'example.com:443', 'https://a:b@example.com', 'https://example.com/?a']) {
    assert.throws(() => publicUrl(typed), /`--url` takes/, typed);
  }
});

test('ten wrong tokens make an address wait out the minute, but not for a token that was right', () => {
  const attempts = new Attempts();
  attempts.record('here', 'good', true, 0);
  for (let round = 0; round < 50; round++) attempts.record('here', 'stale', false, 0);
  assert.is(attempts.wait('here', 'new', 0), 0);
  for (let round = 0; round < 9; round++) attempts.record('here', `wrong ${round}`, false, 1000);
  assert.is(attempts.wait('here', 'new', 1000), 59);
  assert.is(attempts.wait('here', 'good', 1000), 0);
  assert.is(attempts.wait('there', 'new', 1000), 0);
  assert.is(attempts.wait('here', 'new', 60_000), 0);
  attempts.record('here', 'good', false, 2000);
  assert.ok(attempts.wait('here', 'good', 2000) > 0);
});

test.run();
