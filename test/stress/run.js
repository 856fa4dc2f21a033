// `npm run stress [-- seed]`: the long form of chaos.test.js.
import { runChaos } from './chaos.js';

const seed = Number(process.argv[2] ?? 1);
const totals = await runChaos({ processes: 32, kills: 1000, longestPauseMs: 8000, seed });
console.log(`seed ${seed}: the history holds`, totals);
