// Each action of the board, on PostgreSQL.
import { test } from 'uvu';
import { actionTests } from '../support/board-actions.js';
import { boardRig } from '../support/board-page.js';
import { busyDay } from '../support/busy-team.js';
import { guardedOn, startPostgres } from '../support/postgres.js';

const database = await startPostgres();
actionTests(await boardRig(test, () => busyDay((options) => guardedOn(database, options))), 'desktop');

test.run();
