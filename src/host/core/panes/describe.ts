import type { PaneInfo } from '../../../protocol/pane-info.ts';
import type { PaneView } from '../../../protocol/view.ts';
import type { Pane } from './pane.ts';

const common = (pane: Pane) => ({
  id: pane.id,
  name: pane.name,
  agent: pane.agent?.name ?? pane.program.agent,
  service: pane.program.service?.name ?? null,
  state: pane.state,
  unseen: pane.unseen,
  exitCode: pane.exitCode,
  dialog: pane.dialog,
  usage: pane.modelUsage,
});

export const paneInfo = (pane: Pane): PaneInfo => ({
  ...common(pane),
  pid: pane.pty?.pid ?? null,
  cwd: pane.cwd,
  worktree: pane.worktree?.path ?? null,
  branch: pane.worktree?.branch ?? null,
  base: pane.worktree?.base ?? null,
  account: pane.program.account ?? null,
  sandbox: pane.program.sandbox === true,
  withheld: pane.launch?.withheld ?? [],
  ...pane.usage,
  project: pane.project.root,
  machine: null,
  question: pane.question,
  task: pane.task,
  cols: pane.emulator.cols,
  rows: pane.emulator.rows,
});

export const paneView = (pane: Pane): PaneView => ({
  ...common(pane),
  actsAsAgent: Boolean(pane.agent ?? pane.program.agent ?? pane.monitor?.actsAsAgent),
  program: pane.programName,
  since: pane.since,
  question: pane.question,
  worktree: pane.worktree?.name ?? null,
  task: pane.task?.replace(/\s+/g, ' ') ?? null,
  colour: pane.colour,
  marked: pane.marked,
  account: pane.program.account ?? null,
  sandbox: pane.program.sandbox === true,
  badges: [...pane.badges.values()],
});
