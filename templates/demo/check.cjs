// The demo's tests. They stand in for a real test suite: the cart page may use only fields that the API has.
const { existsSync, readFileSync } = require('node:fs');

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const missing = [...read('src/web/cart.js').matchAll(/cart\.(\w+)/g)].filter(
  ([, field]) => !read('src/api/cart.js').includes(`${field}:`),
);
for (const [, field] of missing) console.log(`src/web/cart.js uses cart.${field}, which the API does not have`);
process.exitCode = missing.length > 0 ? 1 : 0;
