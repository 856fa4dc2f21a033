// A relay on loopback in front of a database without TLS. It delays every round trip, and counts them.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const READY = Buffer.from('Z\0\0\0\x05I');

/**
 * A round trip starts when a client that has logged in sends something, and is owed no answer on that connection. What
 * it sends before the answer arrives shares the trip.
 */
export async function startRelay(port, delayMs) {
  const relay = { trips: 0, logins: 0, owed: 0 };
  const later = (act) => setTimeout(act, delayMs / 2);
  const server = createServer({ noDelay: true }, (client) => {
    const database = connect({ port, host: '127.0.0.1', noDelay: true });
    let [isIn, isOwed] = [false, false];
    const owe = (now) => {
      relay.owed += now - isOwed;
      isOwed = now;
    };
    client.on('data', (bytes) => {
      // `X` is the goodbye, which has no answer.
      if (isIn && !isOwed && bytes.toString('latin1', 0, 1) !== 'X') {
        relay.trips++;
        owe(true);
      }
      later(() => database.write(bytes));
    });
    database.on('data', (bytes) =>
      later(() => {
        if (!isIn && bytes.includes(READY)) [isIn, relay.logins] = [true, relay.logins + 1];
        owe(false);
        client.write(bytes);
      }),
    );
    for (const [one, other] of [
      [client, database],
      [database, client],
    ]) {
      one.on('error', () => {}).on('close', () => later(() => other.end()));
      one.unref();
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return Object.assign(relay, { port: server.address().port });
}
