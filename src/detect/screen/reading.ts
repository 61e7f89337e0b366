import type { Region, Rule, ScreenRules } from '../../agents/agent.ts';
import type { Screen } from '../../terminal/screen.ts';
import {
  asksInFrame,
  choiceDialog,
  type DialogMatch,
  dialogBeside,
  finalMenu,
  likelyChoices,
  lineQuestion,
  openQuestion,
  type Page,
  questionAbove,
} from './dialog.ts';
import { isEdge, isLabelledEdge, Line, lastLines } from './line.ts';
import type { Memory } from './memory.ts';
import { findPrompt, type Prompt } from './prompt.ts';
import { type Dialog, describeDialog } from './question.ts';
import { REQUEST, YES_OR_NO } from './wording.ts';

/** A program that prints line by line has no prompt during a turn. Where its cursor stops shows why it has paused. */
type Pause = 'question' | 'busy';

export function pauseOf(page: Page): Pause | undefined {
  const { lines, cursor } = page;
  const text = lines[cursor.y]?.text ?? '';
  const asks = text ? openQuestion(page) || REQUEST.test(text) : YES_OR_NO.test(lines[cursor.y - 1]?.text ?? '');
  if (asks || finalMenu(page)) return 'question';
  return cursor.visible && /^$|(…|\.\.\.)$/.test(text) ? 'busy' : undefined;
}

const MIN_MAIN_COLUMNS = 40;

/** The lines without a panel on the right, which a divider running down from the top row sets apart. */
function withoutSidePanel(lines: readonly Line[]): readonly Line[] {
  const [top] = lines;
  if (!top?.text.includes('│', MIN_MAIN_COLUMNS / 2) || /^\s{0,8}│/.test(top.text)) return lines;
  const divider = top.cells.findIndex(({ text }, x) => x >= MIN_MAIN_COLUMNS && text === '│');
  const end = lines.findIndex((line) => line.cell(divider).text !== '│');
  if (end >= 0 && end < lines.length / 3) return lines;
  return lines.map((line, y) => (end < 0 || y < end ? line.crop(0, divider) : line));
}

/** Everything that one screen says by itself. */
export interface Reading extends Page {
  prompt: Prompt | undefined;
  dialog: Dialog | undefined;
  regions: Record<Region, string>;
  matches: Rule[];
  /** Why the agent has paused. This is set only for an agent with a bare prompt, while that prompt is off screen. */
  pause?: Pause | undefined;
  /** Whether a question in a frame has taken the input box's place, with no choices that can be read. */
  unreadQuestion: boolean;
}

const STATUS_LINES = 5;
const BOTTOM_LINES = 20;

export const ruleName = ({ region, pattern }: Rule): string => `the ${region} matches /${pattern.source}/`;

function regionsOf(lines: readonly Line[], title: string, prompt: Prompt | undefined): Record<Region, string> {
  if (!prompt) return { title, status: '', footer: '', bottom: lastLines(lines, BOTTOM_LINES).join('\n') };
  const above = lines.slice(0, prompt.top).filter(({ text }) => !isEdge(text));
  above.push(...lines.slice(prompt.top, prompt.top + 1).filter(({ text }) => isLabelledEdge(text)));
  const footer = lastLines(lines.slice(prompt.bottom + 1), lines.length).join('\n');
  return { title, status: lastLines(above, STATUS_LINES).join('\n'), footer, bottom: '' };
}

function ruledDialog(page: Page, matches: Rule[], prompt: Prompt | undefined): DialogMatch | undefined {
  // A title that says "waiting" is ignored while there is a live prompt, since titles can be stale.
  const rule = matches.find(({ state, region }) => state === 'waiting' && !(prompt && region === 'title'));
  if (!rule) return undefined;
  const end = prompt && rule.region === 'status' ? prompt.top : page.lines.length;
  return { kind: ruleName(rule), page, end, choices: likelyChoices(page, end), partial: true };
}

export const pageOf = ({ rows, cols: width, cursor }: Screen): Page => ({
  lines: withoutSidePanel(rows.map(Line.of)),
  width,
  cursor,
});

export function readScreen(screen: Screen, agent: ScreenRules, memory: Memory): Reading {
  const { cursor, title } = screen;
  const page = pageOf(screen);
  const prompt = findPrompt(page, agent, memory);
  const regions = regionsOf(page.lines, title, prompt);
  const matches = agent.rules.filter(({ region, pattern }) => regions[region] && pattern.test(regions[region]));
  const withoutPrompt = () => {
    const line = lineQuestion(page);
    return line?.answers?.length && cursor.visible ? line : (choiceDialog(page, memory) ?? line);
  };
  const found = prompt ? dialogBeside(page, prompt, memory) : withoutPrompt();
  const match = found ?? (prompt?.framed ? undefined : questionAbove(page)) ?? ruledDialog(page, matches, prompt);
  const unreadQuestion = !prompt && !match && asksInFrame(page, memory);
  return {
    ...page,
    prompt,
    regions,
    matches,
    unreadQuestion,
    dialog: match && describeDialog(match, agent.dialogStart),
  };
}
