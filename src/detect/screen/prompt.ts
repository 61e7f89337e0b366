import type { ScreenRules } from '../../agents/agent.ts';
import { continuesPrevious } from '../../terminal/packed-row.ts';
import { type Cursor, paletteColour } from '../../terminal/screen.ts';
import { COLOUR_MODE, COLOUR_RGB, DIM, INVERSE, type Style } from '../../terminal/style.ts';
import { choiceDialog } from './dialog.ts';
import { type Caret, caretlessBox, carets, findInputBox, type InputBox } from './input-box.ts';
import { type Cell, isEdge, type Line, lastLines, textOf, unboxed } from './line.ts';
import { CHOICE_KEYS, CONSENT_WORD, LETTER_CHOICES, NUMBERED, YES_OR_NO } from './wording.ts';

/** Typed text is near white or near black; between these it is greyed out. */
const GREY = { darkest: 0x50, lightest: 0xb8, spread: 0x30 };

function isFaint({ fg, bg }: Style): boolean {
  if (bg & DIM) return true;
  if (!(fg & COLOUR_MODE)) return false;
  const rgb = (fg & COLOUR_MODE) === COLOUR_RGB ? fg & 0xffffff : paletteColour(fg & 0xff);
  const channels = [rgb >> 16, (rgb >> 8) & 0xff, rgb & 0xff];
  const [low, high] = [Math.min(...channels), Math.max(...channels)];
  return low >= GREY.darkest && high <= GREY.lightest && high - low <= GREY.spread;
}

/** Whether these cells, from the caret on, are a placeholder or a suggestion rather than typed text. */
function isPlaceholder(cells: readonly Cell[]): boolean {
  const inked = cells.filter(({ text }) => text.trim());
  const rest = inked.length > 1 ? inked.filter(({ style }) => !(style.fg & INVERSE)) : inked;
  return rest.length > 0 && rest.every(({ style }) => isFaint(style));
}

export interface Prompt {
  /** The prompt's rows, including its frame. */
  top: number;
  bottom: number;
  framed: boolean;
  /** Empty only if nothing at all has been typed. */
  draft: string;
  /** Why a message must not be typed here although the prompt is live. */
  doubt: string | null;
}

export interface Typing {
  /** What has been typed into the prompt since it was last submitted, as far as is known. */
  typed: string;
  /** The draft that the prompt last showed. */
  lastDraft: string;
  /** Whether a key has been pressed since the prompt last became empty, or a dialog was open. */
  edited: boolean;
}

/** How much of what was typed must be on screen: all that there is room for, or else this much. */
const ECHO_LENGTH = { whole: 3, partial: 16 };
const HINT_LINES = 6;
const FIELD_LABEL = /^(type to |enter |paste )?(your )?(search|filter|api key|password|code|token)\b/i;
const CHOICE_MARKER = /choi?[co]s?e|select|option|confirm|approv|allow|answer|proceed|pass|search|filter/i;

const squash = (text: string) => unboxed(text).replace(/\s/g, '');

function draftIn(lines: readonly Line[], box: InputBox, caret: Caret, placeholder: RegExp | undefined): string {
  const rows = lines.slice(box.first, box.last + 1);
  const wraps = (index: number) => index > 0 && rows[index] !== undefined && continuesPrevious(rows[index].row);
  const start = (index: number) => (wraps(index) ? 0 : box.left);
  const cells = rows.map((line, index) => line.cells.slice(start(index), box.right));
  const at = caret.y - box.first;
  const split = Math.max(0, caret.x - start(at));
  const after = [...(cells[at]?.slice(split) ?? []), ...cells.slice(at + 1).flat()];
  // A bar may have one more column of padding than a marker has.
  const atStart = at === 0 && split <= (box.marker === '┃' ? 1 : 0);
  const ghost = isPlaceholder(after) || (atStart && placeholder?.test(textOf(after).trim()));
  const typed = ghost ? [...cells.slice(0, at), cells[at]?.slice(0, split) ?? []] : cells;
  const text = typed.map((row, index) => (wraps(index + 1) ? textOf(row) : `${textOf(row).trim()}\n`)).join('');
  return text.trim() || (atStart ? '' : ' ');
}

/** Whether the marker and caret are those of a menu's selected row: options line up with it, and nobody typed it. */
function isMenuRow(lines: readonly Line[], box: InputBox, draft: string, { edited }: Typing): boolean {
  const optionLike = NUMBERED.test(draft) || CONSENT_WORD.test(draft);
  if (box.framed) return optionLike && !edited && box.last > box.first;
  const linesUp = (y: number) => unboxed(lines[y]?.text ?? '').search(/\S/) === box.left;
  if (!lines[box.first]?.columns(box.left).trim()) return false;
  return linesUp(box.first + 1) || (linesUp(box.first - 1) && (optionLike || !edited));
}

/** Whether a menu sits on the same coloured panel, above it. */
function sharesPanelWithMenu(lines: readonly Line[], { first, left }: InputBox): boolean {
  const panel = lines[first]?.background(left);
  if (!panel) return false;
  const above = lines.slice(0, first);
  const top = above.findLastIndex((line) => line.background(0) !== panel);
  return above.slice(top + 1).some(({ text }) => NUMBERED.test(text));
}

/** Whether this is a dialog's option or text field. */
function belongsToDialog(lines: readonly Line[], box: InputBox, draft: string, typing: Typing): boolean {
  if (CHOICE_MARKER.test(box.marker) || isMenuRow(lines, box, draft, typing)) return true;
  if (box.marker !== '┃' && sharesPanelWithMenu(lines, box)) return true;
  if (!draft && FIELD_LABEL.test(lines[box.first]?.columns(box.left).trim() ?? '')) return true;
  // A list of completions, after `/` or `@`, also offers keys for choosing, but is no dialog.
  return !/^[/@]/.test(draft) && CHOICE_KEYS.test(lastLines(lines.slice(box.bottom + 1), HINT_LINES).join(' '));
}

function doubtAbout(lines: readonly Line[], box: InputBox): string | null {
  if (box.marker === '!') return 'it takes shell commands';
  const above = lines[box.top - 1]?.text ?? '';
  const asked = YES_OR_NO.test(above) || LETTER_CHOICES.test(above);
  return !box.framed && asked ? 'it may take the answer to the question above it' : null;
}

function promptOf(lines: readonly Line[], box: InputBox, draft: string): Prompt {
  return { top: box.top, bottom: box.bottom, framed: box.framed, draft, doubt: doubtAbout(lines, box) };
}

/** Finds a draft that has no box, or has outgrown it, by matching the text before the caret with what was typed. */
function echoedDraft(lines: readonly Line[], caret: Caret, typed: string): Prompt | undefined {
  let rest = squash(typed);
  let echoed = 0;
  let top = caret.y + 1;
  for (; top > 0 && rest; top--) {
    const line = lines[top - 1];
    const text = squash((top > caret.y ? line?.columns(0, caret.x) : line?.text) ?? '');
    const shown = rest.endsWith(text) ? text : text.replace(/^[>❯›]/, '');
    if (!rest.endsWith(shown)) break;
    rest = rest.slice(0, rest.length - shown.length);
    echoed += shown.length;
  }
  const complete = !rest || top === 0 || isEdge(lines[top - 1]?.text ?? '');
  if (!caret.shown || echoed < (complete ? ECHO_LENGTH.whole : ECHO_LENGTH.partial)) return undefined;
  return { top, bottom: caret.y, framed: false, draft: typed, doubt: null };
}

/** A box without a caret is live if it shows a placeholder, or holds what the user is known to have typed. */
function unfocusedPrompt(
  lines: readonly Line[],
  cursor: Cursor,
  agent: ScreenRules,
  typing: Typing,
): Prompt | undefined {
  const box = cursor.visible ? undefined : caretlessBox(lines, agent.prompt);
  if (!box || choiceDialog(lines.slice(box.bottom), cursor)) return undefined;
  const draft = draftIn(lines, box, { x: box.left, y: box.first, shown: false }, agent.placeholder);
  const blank = !lines[box.first]?.columns(box.left, box.right).trim();
  const live = draft
    ? typing.typed || squash(draft) === squash(typing.lastDraft)
    : !blank || !choiceDialog(lines, cursor);
  return live && !belongsToDialog(lines, box, draft, typing) ? promptOf(lines, box, draft) : undefined;
}

/** The live input prompt. */
export function findPrompt(
  lines: readonly Line[],
  cursor: Cursor,
  agent: ScreenRules,
  typing: Typing,
): Prompt | undefined {
  for (const caret of carets(lines, cursor)) {
    const box = findInputBox(lines, caret, agent.prompt);
    const draft = box ? draftIn(lines, box, caret, agent.placeholder) : '';
    // Below a prompt without a frame, a further line may be the program's output rather than part of the draft.
    const spills =
      box && !box.framed && lines.slice(box.first + 1, box.last + 1).some(({ row }) => !continuesPrevious(row));
    const refused = box && belongsToDialog(lines, box, draft, typing);
    if (box && !spills && !refused) return promptOf(lines, box, draft);
    const echoed = typing.typed ? echoedDraft(lines, caret, typing.typed) : undefined;
    if (echoed || refused) return echoed;
  }
  return unfocusedPrompt(lines, cursor, agent, typing);
}
