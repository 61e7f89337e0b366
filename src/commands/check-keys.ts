import { readFile } from 'node:fs/promises';
import { UserError } from '../store/errors.ts';
import { paths } from '../store/paths.ts';
import { decodeSettings, lineOf } from '../store/settings-text.ts';
import { Keymap, type KeySettings, type Mistake } from './keymap.ts';

/** Returns what is wrong with a command line, as far as that can be known before it is run. */
export async function problemIn(line: string): Promise<string | undefined> {
  // Most configs bind no command line, and are spared loading the parser.
  const [{ readLine, withFocus }, { parseQuietly }] = await Promise.all([import('./line.ts'), import('./parse.ts')]);
  let variables: string[] = [];
  try {
    for (const step of readLine(line)) {
      if ('action' in step) continue;
      variables = step.words.filter(({ expands }) => expands).map(({ text }) => `'${text}'`);
      const words = step.words.map(({ text }) => text);
      parseQuietly(withFocus(step.command, words, { pane: '%1', worktree: undefined, names: [] }));
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // A variable's value is not known yet.
    return variables.some((variable) => error.message.includes(variable)) ? undefined : error.message;
  }
}

/** Returns the bindings without the wrong ones, and describes each mistake with its line in this machine's config. */
export async function checkKeys(settings: KeySettings) {
  const mistakes: Mistake[] = [...new Keymap(settings).mistakes];
  const tables = { bind: { ...settings.bind }, bind_root: { ...settings.bind_root } };
  for (const [table, bindings] of Object.entries(tables)) {
    for (const [key, binding] of Object.entries(bindings)) {
      const problem = await problemIn(binding.run);
      if (problem === undefined) continue;
      mistakes.push({ setting: [table, key], problem });
      delete bindings[key];
    }
  }
  const text = mistakes.length > 0 ? await readFile(paths.config).then(decodeSettings, () => '') : '';
  const keyWarnings = mistakes.map(
    ({ setting, problem }) => `${paths.config}:${lineOf(text, setting)}: ${setting.join('.')}: ${problem}`,
  );
  return { ...tables, keyWarnings };
}
