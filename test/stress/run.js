// `npm run stress [-- seed [chaos | landing]]`: the long forms of chaos.test.js and landing.test.js.
import { runChaos } from './chaos.js';
import { runLanding } from './landing.js';

const [given = '1', only] = process.argv.slice(2);
const seed = Number(given);
if (only !== 'landing') {
  const totals = await runChaos({ processes: 32, kills: 1000, longestPauseMs: 8000, seed });
  console.log(`seed ${seed}: the history holds`, totals);
}
if (only !== 'chaos')
  console.log(`seed ${seed}: the base stayed green`, await runLanding({ agents: 8, tasks: 200, seed }));
