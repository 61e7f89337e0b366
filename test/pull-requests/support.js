import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.js';

export { test } from '../support/forge/index.js';

/** Has the fake agents log their prompts. `next()` waits for the first that has not been returned yet. */
export function promptLog(canopy) {
  const file = join(canopy.sandbox, 'prompts.log');
  canopy.env.FAKE_LOG = file;
  const all = () =>
    existsSync(file)
      ? readFileSync(file, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).prompt)
      : [];
  let returned = 0;
  const next = async () => {
    const prompt = await eventually(() => all()[returned]);
    returned++;
    return prompt;
  };
  return { all, next };
}

/** Returns what the command said, and fails unless it exits 1. */
export async function refusal(canopy, args, options) {
  const { code, stderr } = await canopy.attempt(args, options);
  if (code !== 1) throw new Error(`canopy ${args.join(' ')} exited ${code}: ${stderr}`);
  return stderr;
}
