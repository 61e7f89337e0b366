import type { TypingOutcome } from '../../../protocol/prompts.ts';
import { stateFor } from '../../core/feature-state.ts';
import { textSettled } from '../../core/panes/input.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { ENTER } from '../prompts/index.ts';
import { type Queueing, Recipient } from './recipient.ts';
import { abandonsLine, type Keystroke, keystrokeOf, keystrokesIn, TypedLine } from './typed-line.ts';

/** A script may type one line in several commands. After this long, the next command begins a new one. */
const LINE_LIFE_MS = 60_000;

interface OpenLine {
  recipient: Recipient;
  typed: TypedLine;
}

type PaneOutcome = Queueing & { missed: boolean };

/** The line that a command typed into a pane and left without Enter. */
const unfinishedIn = stateFor((_: Pane): { kept?: { line: OpenLine; forget: () => void } | undefined } => ({}));

/** Keeps the line for the next command, unless the pane is typed into first. */
function keepLine(pane: Pane, line: OpenLine): void {
  const unfinished = unfinishedIn(pane);
  const onInput = (keys: string) => keys.startsWith('\x1b[') || forget();
  const forget = () => {
    clearTimeout(timer);
    pane.off('input', onInput);
    if (unfinished.kept?.line === line) unfinished.kept = undefined;
  };
  const timer = setTimeout(forget, LINE_LIFE_MS).unref();
  pane.on('input', onInput);
  unfinished.kept = { line, forget };
}

async function queueMissed({ recipient, typed }: OpenLine): Promise<Queueing> {
  if (typed.certain) return recipient.queue(typed.text);
  return { problem: `canopy cannot be sure what the line was, so nothing was queued for ${recipient.pane.name}.` };
}

async function typeGuarded(pane: Pane, keys: Keystroke[]): Promise<PaneOutcome> {
  const outcome: PaneOutcome = { missed: false };
  const { kept } = unfinishedIn(pane);
  kept?.forget();
  let line = kept?.line;
  for (const key of keys) {
    line ??= { recipient: new Recipient(pane), typed: new TypedLine() };
    line.typed.add(key);
    const took = key.kind === 'enter' ? await line.recipient.submit(key) : line.recipient.type(key);
    outcome.missed ||= !took;
    if (key.kind === 'enter' && !took) Object.assign(outcome, await queueMissed(line));
    if (key.kind === 'enter' || abandonsLine(key)) line = undefined;
  }
  // What was typed at a dialog was an attempt to answer it, and begins no prompt.
  if (line?.typed.text && !line.recipient.hadDialog) keepLine(pane, line);
  return outcome;
}

async function typeRaw(pane: Pane, text: string, enter: boolean): Promise<PaneOutcome> {
  pane.input.send(Buffer.from(text));
  if (enter) {
    await pane.input.held.waitForUnlock();
    await textSettled(pane);
    pane.input.send(ENTER);
  }
  await pane.input.held.waitForUnlock();
  return { missed: false };
}

/** Types raw text. If `guarded`, each agent gets the same protection as an unfocused agent in a broadcast. */
export async function typeInto(panes: Pane[], text: string, enter: boolean, guarded: boolean): Promise<TypingOutcome> {
  if (!guarded) for (const pane of panes) pane.mustBeRunning();
  const keys = guarded ? [...keystrokesIn(text), ...(enter ? [keystrokeOf(ENTER)] : [])] : [];
  const type = async (pane: Pane): Promise<PaneOutcome> => {
    if (!pane.pty || (guarded && pane.revivesAgent)) return { missed: true };
    return guarded && pane.agent ? typeGuarded(pane, keys) : typeRaw(pane, text, enter);
  };
  const outcomes = await Promise.all(panes.map(type));
  const names = (test: (outcome: PaneOutcome) => boolean) =>
    outcomes.flatMap((outcome, index) => (test(outcome) ? (panes[index]?.name ?? []) : []));
  return {
    typed: names(({ missed }) => !missed),
    heldOut: names(({ missed, queued }) => missed && !queued),
    queued: names(({ queued }) => queued === true),
    problems: outcomes.flatMap(({ problem }) => problem ?? []),
  };
}
