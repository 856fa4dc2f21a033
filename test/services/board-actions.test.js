// Each action of the board, with a mouse on a desktop and by touch on a phone.
import { test } from 'uvu';
import { actionTests } from '../support/board-actions.js';
import { boardRig, SIZES } from '../support/board-page.js';

const rig = await boardRig(test);
for (const name of Object.keys(SIZES)) actionTests(rig, name);

test.run();
