// The `pg` package. As it loads, it asks whether it runs in a Cloudflare Worker. Node 20 has no `navigator` to tell it,
// so it tries `Response`, and Node then loads all of `fetch`: as much time and memory again, in every hook and server.
import { createRequire } from 'node:module';
import type driver from 'pg';

function load(): typeof driver {
  const lacksNavigator = !('navigator' in globalThis);
  if (lacksNavigator) Object.assign(globalThis, { navigator: { userAgent: 'Node.js' } });
  try {
    return createRequire(import.meta.url)('pg');
  } finally {
    if (lacksNavigator) Reflect.deleteProperty(globalThis, 'navigator');
  }
}

export const pg = load();
