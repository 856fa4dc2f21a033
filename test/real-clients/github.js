import { fakeGitHub } from '../support/github.js';

/** For a project of the rig, whose `gh` is set up already. Gives the operations that GitHub has been sent. */
export async function startGithub(repo) {
  return (await fakeGitHub(repo)).operations;
}
