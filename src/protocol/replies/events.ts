// The check for each event that a host sends. An event without an entry fails the type check.
import { z } from 'zod';
import type { Rect } from '../../layout/rect.ts';
import type { Cursor } from '../../terminal/screen.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { PANE_COLOURS } from '../pane-info.ts';
import type { PullRequestView } from '../pull-requests.ts';
import { amount } from '../requests/layout.ts';
import type { PopupInfo } from '../requests/popup.ts';
import type * as views from '../view.ts';
import { pullRequestFields, standingFields } from './git.ts';
import { badges, paneBasics, tone, usage } from './panes.ts';
import { count, type Fields, flag, list, machineName, moment, name, object, text, wording } from './parts.ts';

const MAX_SIDE = 2000;
const MAX_PANES = 2000;
const MAX_PROJECTS = 500;
export const MAX_SCREENS = 500;

const side = count.max(MAX_SIDE);
/** A window that is too small for its chrome leaves less than nothing. */
const cells = z.int().min(-MAX_SIDE).max(MAX_SIDE);
const rect = object<Rect>({ x: cells, y: cells, cols: cells, rows: cells });
const rgb = count.max(0xffffff).optional();
const line = z.string().transform((said) => visibleText(said.slice(0, 2000)));
const nothing = z.object({});
const ids = list(name, MAX_PANES);

const summaryFields: Fields<views.PaneSummary> = { ...paneBasics, actsAsAgent: flag, program: name, since: moment };
const paneView = object<views.PaneView>({
  ...summaryFields,
  usage,
  colour: z.enum(PANE_COLOURS).nullable(),
  marked: flag,
  account: name.nullable(),
  sandbox: flag,
  badges,
});

const worktreeView = object<views.WorktreeView>({
  ...standingFields,
  name,
  path: name,
  branch: name.nullable(),
  base: name,
  task: name.nullable(),
  attemptGroup: name.nullable(),
  tree: name.nullable(),
  added: count,
  removed: count,
  pr: object<PullRequestView>({ ...pullRequestFields, news: wording.nullable() }).nullable(),
  badges,
});

const projectFields: Fields<views.ProjectView> = {
  root: name,
  name,
  isRepository: flag,
  panes: count,
  waiting: count,
  done: count,
};

const members = list(object<views.PaneSummary>(summaryFields), MAX_PANES);
const news = list(z.object({ worktree: name, text: wording }), MAX_PANES);

const view = object<views.View>({
  project: object<views.ProjectView>(projectFields),
  otherProjects: list(object<views.ProjectSummary>({ ...projectFields, members, news }), MAX_PROJECTS),
  machine: machineName,
  area: rect,
  sidebar: rect.nullable(),
  tabs: list(object<views.TabView>({ number: count, name, active: flag, waiting: ids }), MAX_PANES),
  tiles: list(z.object({ surface: name, rect }), MAX_SCREENS),
  focused: name.nullable(),
  alone: z.enum(['zoomed', 'enlarged', 'focus']).nullable(),
  surfaces: ids,
  panes: list(paneView, MAX_PANES),
  worktrees: list(worktreeView, MAX_PANES),
  broadcast: z.object({ targets: ids, heldOut: ids }).nullable(),
});

const screenUpdate = object<views.ScreenUpdate>({
  pane: name,
  cols: side,
  height: side,
  changed: list(side, MAX_SIDE),
  cursor: object<Cursor>({ x: side, y: side, visible: flag, shape: count.max(6) }),
  title: line,
  alternate: flag,
  mouse: z.enum(['off', 'press', 'click', 'drag', 'any']),
  colours: z.object({ fg: rgb, bg: rgb }),
});

export const EVENTS: { [Event in keyof views.HostEvents]: z.ZodType<views.HostEvents[Event]> } = {
  paint: z.object({ view: view.optional(), screens: list(screenUpdate, MAX_SCREENS), confirm: flag }),
  summaries: z.object({
    projects: list(z.object({ ...projectFields, members: ids, news }), MAX_PROJECTS).optional(),
    panes: members,
  }),
  notice: z.object({ text: wording, tone }),
  copy: z.object({ text, selections: z.enum(['c', 'p', 'cp']) }),
  restarting: nothing,
  goodbye: z.object({ text: line }),
  bell: nothing,
  alert: z.object({ title: line, body: line }),
  popupOpened: object<PopupInfo>({
    id: name,
    title: line,
    fullWindow: flag,
    ownSize: z.object({ cols: amount.optional(), rows: amount.optional() }).optional(),
  }),
  popupClosed: z.object({ id: name }),
  commandUnderWay: nothing,
  commandOutput: z.object({ to: z.enum(['terminal', 'stderr']) }),
};
