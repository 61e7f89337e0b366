import { readFile } from 'node:fs/promises';
import type { Config } from '../store/config-schema.ts';
import { nearest } from '../store/nearest.ts';
import { paths } from '../store/paths.ts';
import { decodeSettings, lineOf } from '../store/settings-text.ts';
import { keyName, parseKeyName } from '../terminal/key-names.ts';
import { ACTIONS, type Action, type ActionName } from './index.ts';

type KeySettings = Pick<Config, 'prefix' | 'keys'>;

const DEFAULT_PREFIX = 'C-b';
const ARROWS: Record<string, string> = { Left: '←', Right: '→', Up: '↑', Down: '↓' };

/** Shortens a list of keys: `Left Right Up Down` becomes `←→↑↓`, and the ten digits `0-9`. */
export const keysLabel = (keys: readonly string[]): string =>
  keys
    .join(' ')
    .replace(/(?<![a-z])(Left|Right|Up|Down)\b/g, (name) => ARROWS[name] ?? name)
    .replace(/((?:[CMS]-)*)← \1→ \1↑ \1↓/g, '$1←→↑↓')
    .replace('0 1 2 3 4 5 6 7 8 9', '0-9');

export const actionNamed = (name: string): Action | undefined => ACTIONS.find((action) => action.name === name);

/** Which key runs which action: the table's defaults, with the user's changes to them. */
export class Keymap {
  readonly prefix: string;
  /** The settings that are wrong, and so are ignored. */
  readonly mistakes: { setting: string; problem: string }[] = [];
  private readonly byKey = new Map<string, Action>();

  constructor({ prefix, keys }: KeySettings) {
    this.prefix = this.canonical('prefix', prefix) ?? DEFAULT_PREFIX;
    for (const action of ACTIONS)
      if (!Object.hasOwn(keys, action.name)) for (const key of action.keys) this.byKey.set(key, action);
    for (const [name, chosen] of Object.entries(keys)) {
      const action = actionNamed(name);
      if (action) this.bind(action, chosen);
      else this.noteUnknown(name);
    }
  }

  actionFor(key: string): Action | undefined {
    return this.byKey.get(key);
  }

  keysOf(name: ActionName): string[] {
    return [...this.byKey].flatMap(([key, action]) => (action.name === name ? [key] : []));
  }

  /** Returns hints for those of the actions that have a key. The prefix goes before the first of them, or before each. */
  hints(labels: { [Name in ActionName]?: string }, prefixEach = false): [keys: string, does: string][] {
    return Object.entries(labels)
      .map(([name, does]) => ({ key: this.keysOf(name as ActionName)[0], does }))
      .filter(({ key }) => key)
      .map(({ key, does }, index) => [`${prefixEach || index === 0 ? `${this.prefix} ` : ''}${key}`, does]);
  }

  private bind(action: Action, chosen: string[]): void {
    const keys = chosen.flatMap((text) => this.canonical(`keys.${action.name}`, text) ?? []);
    // A typing mistake must not leave an action such as "detach" with no key.
    const fallback = chosen.length > 0 && keys.length === 0 ? action.keys.filter((key) => !this.byKey.has(key)) : [];
    for (const key of [...keys, ...fallback]) this.byKey.set(key, action);
  }

  private noteUnknown(name: string): void {
    const names = ACTIONS.map((action) => action.name);
    const meant = nearest(name, names);
    const problem = `no such action.${meant ? ` Did you mean "${meant}"?` : ''}`;
    this.mistakes.push({ setting: `keys.${name}`, problem });
  }

  private canonical(setting: string, text: string): string | undefined {
    const key = parseKeyName(text);
    if (!key)
      this.mistakes.push({ setting, problem: `"${text}" is no key. Keys look like C-a, ctrl+a, M-Left or F5.` });
    return key && keyName(key);
  }
}

/** Describes each mistake in the key settings, with its line in this machine's config file. */
export async function keyWarnings(settings: KeySettings): Promise<string[]> {
  const { mistakes } = new Keymap(settings);
  const text = mistakes.length > 0 ? await readFile(paths.config).then(decodeSettings, () => '') : '';
  return mistakes.map(
    ({ setting, problem }) => `${paths.config}:${lineOf(text, setting.split('.'))}: ${setting}: ${problem}`,
  );
}
