import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { copilot } from './drivers.js';
import { hears, model, play, project, scenario } from './rig.js';

for (const connect of [['claude'], ['claude', 'vscode', 'copilot']]) {
  scenario(`with ${connect.join(', ')} connected, it and its subagent are briefed once, and guarded`, async () => {
    const repo = await project(copilot, { connect });
    const briefedOnce = (heard) => assert.is(heard.split('You are `backend`').length, 2, heard.slice(-3000));
    const subagent = model.script(briefedOnce, copilot.shell('git push'), hears('[push-not-allowed]'));
    const input = { description: 'work', name: 'work', prompt: subagent.prompt, agent_type: 'general-purpose' };
    await play(repo, copilot, model.script(briefedOnce, { name: 'task', input }));
    assert.is(subagent.steps.length, 0);
  });
}

test.run();
