import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Skips the test for want of something optional. CI provides it, so there it fails instead. */
export function needs({ skip }, present, what) {
  if (present) return present;
  if (process.env.CI) throw new Error(`CI needs ${what}`);
  return skip(`needs ${what}`);
}

/** Returns the program's path. */
export function needsProgram(context, name) {
  const folders = [...process.env.PATH.split(delimiter), '/usr/sbin'];
  return needs(context, folders.map((folder) => join(folder, name)).find(existsSync), name);
}

/** Returns the path of gh: the one that CANOPY_TEST_GH names, as `.ci/run` sets it, or else the one on PATH. */
export const needsGh = (context) => process.env.CANOPY_TEST_GH || needsProgram(context, 'gh');

/** The folder that holds git 2.54 or later, which `.ci/run` installs. It is undefined where there is none. */
export const newGit = [process.env.CANOPY_TEST_NEW_GIT].find((folder) => folder && existsSync(join(folder, 'git')));

/** Returns a PATH on which the new git comes first. */
export function needsNewGit(context) {
  const folder = needs(context, newGit, 'git 2.54 or later, in the folder that CANOPY_TEST_NEW_GIT names');
  return `${folder}${delimiter}${process.env.PATH}`;
}
