import type { Config } from '../store/config-schema.ts';
import { nearest } from '../store/nearest.ts';
import { KEY_NAMES, keyName, parseKeyName } from '../terminal/key-names.ts';
import { ACTIONS, type Action, type ActionName } from './index.ts';

export type KeySettings = Pick<Config, 'prefix' | 'keys' | 'bind' | 'bind_root'>;

type BindingSetting = Config['bind'][string] & Config['bind_root'][string];

export interface Mistake {
  /** The setting's table, if it has one, and its key. */
  setting: string[];
  problem: string;
}

/** A key that the user has bound to a command line. */
export interface Binding {
  line: string;
  /** What help says of it. */
  help: string;
  repeats: boolean;
  /** The programs that get the key instead, while one of them is in the foreground. */
  passTo: string[];
}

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

export function noSuchKey(text: string): string {
  const [, modifiers = '', name = ''] = /^(.+[-+])?(.+)$/s.exec(text) ?? [];
  const known = ['ctrl', 'alt', 'shift', 'super'];
  const mended = modifiers.replace(/[a-z]{3,}/gi, (word) => nearest(word, known) ?? word);
  const meant = [name, name.length > 2 && nearest(name, KEY_NAMES)]
    .map((each) => each && parseKeyName(mended + each))
    .find(Boolean);
  return `"${text}" is no key. ${meant ? `Did you mean "${keyName(meant)}"?` : 'Keys look like C-a, ctrl+a, M-Left or F5.'}`;
}

/** Which key runs which action or command line: the table's defaults, with the user's changes to them. */
export class Keymap {
  readonly prefix: string;
  /** The settings that are wrong, and so are ignored. */
  readonly mistakes: Mistake[] = [];
  /** The user's bindings, after the prefix and without it. */
  readonly bound = new Map<string, Binding>();
  readonly root = new Map<string, Binding>();
  private readonly byKey = new Map<string, Action>();

  constructor({ prefix, keys, bind, bind_root }: KeySettings) {
    this.prefix = this.canonical(['prefix'], prefix) ?? DEFAULT_PREFIX;
    for (const action of ACTIONS)
      if (!Object.hasOwn(keys, action.name)) for (const key of action.keys) this.byKey.set(key, action);
    for (const [name, chosen] of Object.entries(keys)) {
      const action = actionNamed(name);
      if (action) this.bind(action, chosen);
      else this.noteUnknown(name);
    }
    for (const [text, setting] of Object.entries(bind)) this.bindLine('bind', text, setting);
    for (const [text, setting] of Object.entries(bind_root)) this.bindLine('bind_root', text, setting);
  }

  actionFor(key: string): Action | undefined {
    return this.byKey.get(key);
  }

  isBound(key: string): boolean {
    return this.byKey.has(key) || this.bound.has(key) || this.root.has(key);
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
    const keys = chosen.flatMap((text) => this.canonical(['keys', action.name], text) ?? []);
    // A typing mistake must not leave an action such as "detach" with no key.
    const fallback = chosen.length > 0 && keys.length === 0 ? action.keys.filter((key) => !this.byKey.has(key)) : [];
    for (const key of [...keys, ...fallback]) this.byKey.set(key, action);
  }

  private bindLine(table: 'bind' | 'bind_root', text: string, setting: BindingSetting): void {
    const key = this.canonical([table, text], text);
    if (key === undefined) return;
    if (table === 'bind_root' && key === this.prefix) {
      this.mistakes.push({
        setting: [table, text],
        problem: 'that key is the prefix. Choose another, or change "prefix".',
      });
      return;
    }
    const line = setting.run.trim();
    const action = actionNamed(line);
    if (table === 'bind') {
      // Hints and menus name an action's keys, so they must know of this one.
      if (action) this.byKey.set(key, action);
      else this.byKey.delete(key);
    }
    const { help = action?.help ?? line, repeat: repeats = false, pass_to: passTo = [] } = setting;
    if (line) (table === 'bind' ? this.bound : this.root).set(key, { line, help, repeats, passTo });
  }

  private noteUnknown(name: string): void {
    const names = ACTIONS.map((action) => action.name);
    const meant = nearest(name, names);
    const problem = `no such action.${meant ? ` Did you mean "${meant}"?` : ''}`;
    this.mistakes.push({ setting: ['keys', name], problem });
  }

  private canonical(setting: string[], text: string): string | undefined {
    const key = parseKeyName(text);
    if (!key) this.mistakes.push({ setting, problem: noSuchKey(text) });
    return key && keyName(key);
  }
}
