// The commands that arrange panes, as requests. The CLI prints their results. A bound key makes them on its client's own
// connection, so that they are as quick as a built-in key and act on that client's layout.
import type { Method, Params, Result } from '../protocol/requests/index.ts';
import type { CliName } from './index.ts';
import type { CommandLine, Values } from './parse.ts';

export interface Caller extends Pick<CommandLine, 'misuse'> {
  request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>>;
  /** The id of the pane that the command runs in. Without one, commands act on the focused tile. */
  here: string | undefined;
}

type Input<Name extends CliName> = Values<Name> & Caller;

const STEPS = ['next', 'previous', 'last'] as const;
const MOVES = ['left', 'right', 'up', 'down', 'next', 'last'] as const;

const tabCalled = (called: string) => STEPS.find((step) => step === called) ?? { called };

async function focus({ args: [pane], options, request, here, misuse }: Input<'focus'>) {
  const to = MOVES.find((move) => options[move]);
  if (to) return { to, ...(await request('layout.move', { pane: pane ?? here, to, stopAtEdge: true })) };
  const named = pane ?? here ?? misuse('name a pane, or give a direction such as --left.');
  return { to, moved: true, pane: await request('pane.focus', { pane: named }) };
}

function resize({ args: [pane], options, request, here, misuse }: Input<'resize'>) {
  const { left = 0, right = 0, up = 0, down = 0, width, height } = options;
  const [cols, rows] = [width ?? (right - left || undefined), height ?? (down - up || undefined)];
  if (!cols && !rows) misuse('say how: --left, --right, --up, --down, --width or --height.');
  return request('layout.size', { pane: pane ?? here, cols, rows });
}

function swap({ args: [first, second], options: { previous, next }, request, here, misuse }: Input<'swap'>) {
  if (second !== undefined && (previous || next)) misuse('give two panes, or one with --previous or --next.');
  if (first === undefined || previous || next)
    return request('layout.swap', { pane: first ?? here, by: previous ? -1 : 1 });
  return request('layout.swap', second === undefined ? { pane: here, by: first } : { pane: first, by: second });
}

async function move({ args: [list], options: { tab }, request, here }: Input<'move'>) {
  const [first, ...others] = list === undefined ? [here] : await request('command.targets', { list, of: 'agents' });
  let moved = await (tab === 'new'
    ? request('layout.break', { pane: first })
    : request('layout.join', { pane: first, tab: tabCalled(tab) }));
  // A tab that is left empty goes, and those after it are numbered anew, so the others follow the first.
  for (const pane of others) moved = await request('layout.join', { pane, tab: { called: `${moved.index}` } });
  return moved;
}

async function tab({ args: [verb, word], options, rest: command, request, here: pane, misuse }: Input<'tab'>) {
  const chosen = options.tab === undefined ? undefined : tabCalled(options.tab);
  const given = word === undefined ? undefined : tabCalled(word);
  if (verb !== 'new' && command.length > 0) misuse('only "tab new" takes a command.');
  if (verb === 'select') return request('tab.select', { pane, tab: given ?? chosen ?? misuse('say which tab.') });
  if (verb === 'rename') return request('tab.rename', { pane, tab: chosen, name: word ?? misuse('give the name.') });
  if (verb === 'move') return request('tab.move', { pane, tab: chosen, to: given ?? misuse('say where to.') });
  if (verb === 'close') return request('tab.close', { pane, tab: given ?? chosen });
  const [opened] = await request('pane.new', { name: word, command, worktree: false, placement: 'tab' });
  return word === undefined
    ? request('tab.get', { pane: opened?.id })
    : request('tab.rename', { pane: opened?.id, name: word });
}

export const ARRANGE = {
  focus,
  resize,
  swap,
  move,
  tab,
  split: ({ args: [name], options: { pane, down, size, focus }, rest: command, request, here }: Input<'split'>) =>
    request('layout.split', { pane: pane ?? here, axis: down ? 'rows' : 'cols', size, name, command, focus }),
  zoom: ({ args: [pane], options: { on, off }, request, here }: Input<'zoom'>) =>
    request('layout.zoom', { pane: pane ?? here, zoomed: off ? false : on }),
  layout: ({ args: [name], options: { pane }, request, here }: Input<'layout'>) =>
    request('layout.preset', { pane: pane ?? here, preset: name === 'next' ? undefined : name }),
  keys: ({ args: [panes, keys], request }: Input<'keys'>) => request('pane.keys', { panes, keys }),
  popup: ({ options: { pane, width, height, title, keep, sandbox }, rest: command, request, here }: Input<'popup'>) =>
    request('popup.open', { focus: pane ?? here, command, size: { cols: width, rows: height }, title, keep, sandbox }),
};
