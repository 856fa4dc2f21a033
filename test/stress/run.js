// `npm run stress [-- seed [chaos | landing | own-work | backlog]]`: the long forms of the tests of those names.
import { runBacklog } from './backlog.js';
import { runChaos } from './chaos.js';
import { runLanding } from './landing.js';
import { runOwnWork } from './own-work.js';

const [given = '1', only] = process.argv.slice(2);
const seed = Number(given);
const runs = (name) => only === undefined || only === name;
if (runs('chaos')) {
  const totals = await runChaos({ processes: 32, kills: 1000, longestPauseMs: 8000, seed });
  console.log(`seed ${seed}: the history holds`, totals);
}
if (runs('landing'))
  console.log(`seed ${seed}: the base stayed green`, await runLanding({ agents: 8, tasks: 200, seed }));
if (runs('own-work'))
  console.log(`seed ${seed}: only tasks' own work landed`, await runOwnWork({ agents: 8, tasks: 150, seed }));
if (runs('backlog'))
  console.log(
    `seed ${seed}: every task landed or is listed`,
    await runBacklog({ workers: 10, tasks: 200, kills: 10, seed }),
  );
