import { delimiter, resolve } from 'node:path';
import { installCanopy, privateNode } from '../install.js';
import { paneCommand } from '../workloads.js';
import { PREFIX_KEYS } from './grid.js';

export const addPane = (session, pane, cwd) =>
  session.run(
    ['new', pane.name, '--no-worktree', ...(pane.agent ? ['--agent', pane.agent] : []), '--', ...paneCommand(pane)],
    cwd,
  );

export const canopy = {
  name: 'canopy',
  versionFlag: '--version',
  keys: PREFIX_KEYS,
  // The panes come first, and the titles, sidebar and status line in the next frame.
  showsWhenLoaded: '? help',
  attachArguments: () => [],
  startArguments: () => [],

  locate(directory, options) {
    const node = privateNode(directory);
    const source = options.canopy ? 'not installed: run from its launcher' : 'installed from npm pack';
    return {
      command: options.canopy ? resolve(options.canopy) : installCanopy(directory),
      path: node.folder + delimiter + process.env.PATH,
      note: node.isPrivate ? source : `${source}; shares Node's pages with the benchmark, so its PSS reads low`,
    };
  },

  async start(session, panes) {
    for (const pane of panes) await addPane(session, pane);
    await session.run(['focus', panes[0].name]);
    session.attach();
  },
};

/** An earlier build, which only the scenarios that name it are run for. */
export const baseline = {
  ...canopy,
  name: 'baseline',
  onlyByName: true,
  locate: (_, options) => ({ command: resolve(options.baseline), note: options.baseline }),
};
