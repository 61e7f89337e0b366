import type { ScreenRules } from '../../agents/agent.ts';
import { continuesPrevious } from '../../terminal/packed-row.ts';
import { DIM } from '../../terminal/style.ts';
import { choicesIn } from './choices.ts';
import { choiceDialog, type Page } from './dialog.ts';
import { type Echo, findEcho, findField, signOf } from './field.ts';
import { type Caret, caretlessBox, carets, findInputBox, type InputBox } from './input-box.ts';
import { type Line, lastLines, textOf, unboxed } from './line.ts';
import { type Memory, NO_MEMORY } from './memory.ts';
import { asksConsent } from './options.ts';
import { isPlaceholder } from './styles.ts';
import { CHOICE_KEYS, CONSENT_WORD, LETTER_CHOICES, NUMBERED, YES_OR_NO } from './wording.ts';

export interface Prompt {
  /** The prompt's rows, including its frame. */
  top: number;
  bottom: number;
  framed: boolean;
  hasCaret: boolean;
  /** Whether it says something while it is empty, as the input of a chat does and that of a shell does not. */
  hasPlaceholder: boolean;
  /** What stands before its text, if that is on screen. */
  sign: string | undefined;
  /** Whether it is known only by the echo of what was typed. */
  echoed: boolean;
  /** Empty only if nothing at all has been typed. */
  draft: string;
  /** Why a message must not be typed here although the prompt is live. */
  doubt: string | null;
}

const HINT_LINES = 6;
const FIELD_LABEL = /^(type to |enter |paste )?(your )?(search|filter|api key|password|code|token)\b/i;
/** Some agents turn a long paste into an attachment, which they name above the empty box. */
const PASTED = /^\W*paste(d\b|_\d| #?\d)/i;
const CHOICE_MARKER = /choi?[co]s?e|select|option|confirm|approv|allow|answer|proceed|pass|search|filter/i;

const squash = (text: string) => unboxed(text).replace(/\s/g, '');

function draftIn(lines: readonly Line[], box: InputBox, caret: Caret, placeholder: RegExp | undefined): string {
  const rows = lines.slice(box.first, box.last + 1);
  const wraps = (index: number) => index > 0 && rows[index] !== undefined && continuesPrevious(rows[index].row);
  const start = (index: number) => (wraps(index) ? 0 : box.left);
  const cells = rows.map((line, index) => line.cells.slice(start(index), box.right));
  const at = caret.y - box.first;
  const split = Math.max(0, caret.x - start(at));
  // A caret that is drawn as a bar is no part of the text.
  if (/[█-▏]/.test(cells[at]?.[split]?.text ?? '')) cells[at]?.splice(split, 1);
  const after = [...(cells[at]?.slice(split) ?? []), ...cells.slice(at + 1).flat()];
  // A bar may have one more column of padding than a marker has.
  const atStart = at === 0 && split <= (box.marker === '┃' ? 1 : 0);
  const ghost = isPlaceholder(after) || (atStart && placeholder?.test(textOf(after).trim()));
  const typed = ghost ? [...cells.slice(0, at), cells[at]?.slice(0, split) ?? []] : cells;
  const text = typed.map((row, index) => (wraps(index + 1) ? textOf(row) : `${textOf(row).trim()}\n`)).join('');
  return text.trim() || (atStart ? '' : ' ');
}

/** Some programs draw the caret after the placeholder. Dimmed text that nobody has typed is no draft. */
function isPlaceholderBeforeCaret(lines: readonly Line[], box: InputBox, text: string, memory: Memory): boolean {
  if (!box.framed || box.first !== box.last || memory.typed || text === memory.lastDraft) return false;
  const inked = lines[box.first]?.cells.slice(box.left, box.right).filter((cell) => cell.text.trim()) ?? [];
  return inked.length > 0 && inked.every(({ style }) => style.bg & DIM);
}

/** Whether the marker and caret are those of a menu's selected row: options line up with it, and nobody typed it. */
function isMenuRow(lines: readonly Line[], box: InputBox, draft: string, { edited }: Memory): boolean {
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
function belongsToDialog({ lines, width }: Page, box: InputBox, draft: string, memory: Memory): boolean {
  if (CHOICE_MARKER.test(box.marker) || isMenuRow(lines, box, draft, memory)) return true;
  if (box.marker !== '┃' && sharesPanelWithMenu(lines, box)) return true;
  if (!draft && FIELD_LABEL.test(lines[box.first]?.columns(box.left).trim() ?? '')) return true;
  // A list of completions, after `/` or `@`, also offers keys for choosing, but is no dialog.
  if (/^[/@]/.test(draft)) return false;
  const below = lines.slice(box.bottom + 1);
  if (CHOICE_KEYS.test(lastLines(below, HINT_LINES).join(' '))) return true;
  return memory.inTurn && choicesIn(below, width).some(({ options }) => asksConsent(options));
}

function doubtAbout(lines: readonly Line[], box: InputBox): string | null {
  if (box.marker === '!') return 'it takes shell commands';
  const above = lines[box.top - 1]?.text ?? '';
  const asked = YES_OR_NO.test(above) || LETTER_CHOICES.test(above);
  return !box.framed && asked ? 'it may take the answer to the question above it' : null;
}

function promptOf(lines: readonly Line[], box: InputBox, text: string, hasCaret: boolean, memory: Memory): Prompt {
  const { top, bottom, framed } = box;
  const above = lines[top - 1]?.text.trim() ?? '';
  const draft = text || (memory.typed && PASTED.test(above) ? above : '');
  const hasPlaceholder = !text && /\p{L}/u.test(lines[box.first]?.columns(box.left, box.right) ?? '');
  const sign = signOf(box.marker);
  return { top, bottom, framed, hasCaret, hasPlaceholder, sign, echoed: false, draft, doubt: doubtAbout(lines, box) };
}

function echoedPrompt(echo: Echo | undefined, draft: string): Prompt | undefined {
  return echo && { ...echo, framed: false, hasCaret: true, hasPlaceholder: false, echoed: true, draft, doubt: null };
}

/** A box without a caret is live if it shows a placeholder, or holds what the user is known to have typed. */
function unfocusedPrompt(page: Page, agent: ScreenRules, memory: Memory): Prompt | undefined {
  const { lines, cursor } = page;
  const box = cursor.visible ? undefined : caretlessBox(lines, agent.prompt, memory.boxSign);
  if (!box || choiceDialog({ ...page, lines: lines.slice(box.bottom) }, NO_MEMORY)) return undefined;
  const draft = draftIn(lines, box, { x: box.left, y: box.first, shown: false }, agent.placeholder);
  const blank = !lines[box.first]?.columns(box.left, box.right).trim();
  const live = draft
    ? memory.typed || squash(draft) === squash(memory.lastDraft)
    : !blank || !choiceDialog(page, NO_MEMORY);
  return live && !belongsToDialog(page, box, draft, memory) ? promptOf(lines, box, draft, false, memory) : undefined;
}

/** The live input prompt. */
export function findPrompt(page: Page, agent: ScreenRules, memory: Memory): Prompt | undefined {
  const { lines, cursor } = page;
  const typed = memory.typed || (memory.edited ? memory.lastDraft : '');
  for (const caret of carets(lines, cursor)) {
    const marked = findInputBox(lines, caret, agent.prompt);
    const box = marked ?? findField(lines, caret, memory);
    const text = box ? draftIn(lines, box, caret, agent.placeholder) : '';
    const draft = box && isPlaceholderBeforeCaret(lines, box, text, memory) ? '' : text;
    // Below a prompt without a frame, a further line may be the program's output rather than part of the draft.
    const spills =
      box && !box.framed && lines.slice(box.first + 1, box.last + 1).some(({ row }) => !continuesPrevious(row));
    const refused = box && belongsToDialog(page, box, draft, memory);
    if (box && !spills && !refused) return promptOf(lines, box, draft, caret.shown, memory);
    const echoed = echoedPrompt(findEcho(lines, caret, typed), typed);
    if (echoed || refused) return echoed;
  }
  const caretless = () => (cursor.visible ? undefined : echoedPrompt(findEcho(lines, undefined, typed), typed));
  return unfocusedPrompt(page, agent, memory) ?? caretless();
}
