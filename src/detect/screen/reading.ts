import type { Region, Rule, ScreenRules } from '../../agents/agent.ts';
import type { Screen } from '../../terminal/screen.ts';
import { choiceDialog, type DialogSighting, dialogAbove, firstOption, lineQuestion } from './dialog.ts';
import { isEdge, Line, lastLines } from './line.ts';
import type { Lull } from './lull.ts';
import { findPrompt, type Prompt, type Typing } from './prompt.ts';
import { type Dialog, describeDialog } from './question.ts';
import { withoutSidePanel } from './side-panel.ts';

/** Everything that one screen says by itself. */
export interface Reading {
  lines: readonly Line[];
  prompt: Prompt | undefined;
  dialog: Dialog | undefined;
  regions: Record<Region, string>;
  matches: Rule[];
  /** Only for an agent with a bare prompt, while that is away. */
  lull?: Lull | undefined;
}

const STATUS_LINES = 5;
const BOTTOM_LINES = 20;

export const ruleName = ({ region, pattern }: Rule): string => `the ${region} matches /${pattern.source}/`;

function regionsOf(lines: readonly Line[], title: string, prompt: Prompt | undefined): Record<Region, string> {
  if (!prompt) return { title, status: '', footer: '', bottom: lastLines(lines, BOTTOM_LINES).join('\n') };
  const above = lines.slice(0, prompt.top).filter(({ text }) => !isEdge(text));
  const footer = lastLines(lines.slice(prompt.bottom + 1), lines.length).join('\n');
  return { title, status: lastLines(above, STATUS_LINES).join('\n'), footer, bottom: '' };
}

function ruledDialog(lines: readonly Line[], matches: Rule[], prompt: Prompt | undefined): DialogSighting | undefined {
  // A title may be stale, and a live prompt says that it is.
  const rule = matches.find(({ state, region }) => state === 'waiting' && !(prompt && region === 'title'));
  if (!rule) return undefined;
  const end = prompt && rule.region === 'status' ? prompt.top : lines.length;
  return { kind: ruleName(rule), end, menu: firstOption(lines, end), partial: true };
}

export function readScreen(screen: Screen, agent: ScreenRules, typing: Typing): Reading {
  const { cursor, title } = screen;
  const lines = withoutSidePanel(screen.rows.map(Line.of));
  const prompt = findPrompt(lines, cursor, agent, typing);
  const regions = regionsOf(lines, title, prompt);
  const matches = agent.rules.filter(({ region, pattern }) => regions[region] && pattern.test(regions[region]));
  const sighting =
    (prompt ? dialogAbove(lines, prompt) : (choiceDialog(lines, cursor) ?? lineQuestion(lines, cursor))) ??
    ruledDialog(lines, matches, prompt);
  return { lines, prompt, regions, matches, dialog: sighting && describeDialog(lines, sighting, agent.dialogStart) };
}
