import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readyStory, storyTitle } from '../../src/delivery/story.js';

const block = (note) =>
  `<!-- comunicate:review -->\n\nReview findings left open:\n\n${note}\n\n<!-- /comunicate:review -->`;
const story = (status, notes = '') =>
  `# Story 1.2: Example\n\n## Status\n\n${status}\n\n## Dev Notes\n\n- A note.\n\n${notes}### Testing\n\n## QA Results\n\nStatus: PASS\n`;

for (const [before, after = before] of [
  ['## Status\n\n«InProgress»\n'],
  ['## 📋 Status\n**«Draft»**\n'],
  ['Status\n------\n\n- «Approved»\n'],
  ['## Status\n\n**Status:** «Draft»\n'],
  ['## Status: «Draft»\n\nText\n'],
  ['Status: «Done»\nOwner: dev\n'],
  ['**Epic:** 1  \n**Status:** «🔄 In Progress»  \n**Points:** 3\n'],
  ['- **Status**: `«Draft»`\n'],
  ['> **Status: «Draft»**\n'],
  ['| Field | Value |\n|---|---|\n| Status | «Draft» |\n'],
  ['```\nStatus: 200\n```\n\nStatus: «Draft»\n'],
  ['## Status\n\n## Story\n', '## Status\n\n«»\n\n## Story\n'],
  ['## Tasks\n\nStatus: 200\n', '## Status\n\n«»\n\n## Tasks\n\nStatus: 200\n'],
]) {
  test(`the status keeps the form ${JSON.stringify(before)}`, () => {
    assert.is(
      readyStory(`# Title\n\n${before.replace(/[«»]/g, '')}`, []),
      `# Title\n\n${after.replace(/«.*»/, 'Ready for Review')}`,
    );
  });
}

test('a status in front matter is set there', () => {
  assert.is(readyStory('---\nstatus: "draft" # a\n---\n# T\n', []), '---\nstatus: "Ready for Review" # a\n---\n# T\n');
});

test('the notes are one block under Dev Notes, replaced and removed as the findings change', () => {
  const first = readyStory(story('Draft'), ['- one']);
  assert.is(first, story('Ready for Review', `${block('- one')}\n\n`));
  assert.is(readyStory(first, ['- one']), first);
  assert.is(readyStory(first, ['- two $&']), story('Ready for Review', `${block('- two $&')}\n\n`));
  assert.is(readyStory(first, []), story('Ready for Review'));
});

test('a story without Dev Notes gets the section', () => {
  assert.is(readyStory('Status: Draft', ['- one']), `Status: Ready for Review\n\n## Dev Notes\n\n${block('- one')}\n`);
});

test('a BOM and CRLF are kept, and change nothing else', () => {
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const once = readyStory(windows(story('Draft')), ['- one']);
  assert.is(once, windows(readyStory(story('Draft'), ['- one'])));
  assert.is(readyStory(once, []), windows(story('Ready for Review')));
  assert.is(storyTitle(once), 'Story 1.2: Example');
});

test('text after a marker that has lost its partner is kept', () => {
  const damaged = story('Draft', '<!-- comunicate:review -->\n\nMy own note.\n\n');
  assert.is(readyStory(damaged, ['- one']), story('Ready for Review', `${block('- one')}\n\nMy own note.\n\n`));
});

test.run();
