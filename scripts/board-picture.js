// Remakes docs/board.png from a scratch repository: `npm run tools && npm run build`, then
// `node --import tsx scripts/board-picture.js`. It needs Chromium.
import { fileURLToPath } from 'node:url';
import { launchChromium } from '../test/support/browser.js';
import { busyDay } from '../test/support/busy-team.js';
import { serving } from '../test/support/serve.js';

const server = await serving(await busyDay());
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 1240 }, colorScheme: 'light' });
await page.goto(server.link);
await page.getByText('Live', { exact: true }).waitFor();
await page.screenshot({ path: fileURLToPath(new URL('../docs/board.png', import.meta.url)) });
await browser.close();
await server.stop();
