import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.js';

/** Runs a script in a new pane, and resolves to the pane with what the script printed. */
export async function inPane(canopy, name, flags, script, options) {
  const wrapped = `{\n${script}\n} > .printing 2>&1; mv .printing .printed-${name}; exec sleep 999`;
  const pane = await canopy.json(['new', name, ...flags, '--', 'bash', '-c', wrapped], options);
  const file = join(pane.cwd, `.printed-${name}`);
  await eventually(
    () => existsSync(file),
    async () => `${name} never finished:\n${await canopy.run(['capture', name])}`,
  );
  return { ...pane, printed: readFileSync(file, 'utf8') };
}

/** The variables that a new pane gets. */
export async function variablesOf(canopy, name, flags, env) {
  const { printed } = await inPane(canopy, name, flags, `node -p 'JSON.stringify(process.env)'`, { env });
  return JSON.parse(printed);
}
