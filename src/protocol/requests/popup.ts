// A popup is a pty on the host that a client asked for. The TUI draws it, and the CLI relays its own terminal to it.

import { z } from 'zod';
import type { PopupSize } from '../../layout/amount.ts';
import { inputEvent, mouseEvent, size } from './client.ts';
import { amount } from './layout.ts';
import { flag, plainText, request, target } from './request.ts';

export interface PopupInfo {
  /** Also the id of its screen in `paint` events. */
  id: string;
  title: string;
  fullWindow: boolean;
  /** It is the user's own, from `canopy popup`, and this is the size that was asked for. */
  ownSize?: PopupSize | undefined;
}

export interface PopupEvents {
  popupOpened: PopupInfo;
  popupClosed: { id: string };
  /** A command from `command.run` has a popup or a new pane, so keys need wait for it no longer. */
  commandUnderWay: Record<string, never>;
  /** For the CLI. The message's bytes are what a command printed. */
  commandOutput: { to: 'terminal' | 'stderr' };
}

/** The terminal that the CLI can relay. `redirected` says that its stderr goes somewhere else. */
export const cliTerminal = z.strictObject({ size, redirected: z.boolean() });
export type CliTerminal = z.output<typeof cliTerminal>;

const id = z.string().max(100);
const line = z.int().min(1).optional();

export const popupRequests = {
  /** An attached client is answered at once. The CLI gets the exit code, when the command has ended. */
  'popup.open': request({
    /** The pane or worktree whose directory and environment it gets. By default it is the focused pane. */
    focus: target.optional(),
    command: z.array(plainText),
    size: z.strictObject({ cols: amount.optional(), rows: amount.optional() }),
    title: z.string().max(200).optional(),
    keep: z.boolean().optional(),
    sandbox: z.boolean().optional(),
  }).returns<number | null>(),
  'popup.close': request({ id }).returns(),
  /** Shows the client the user's popups of the project that it is in now, and no others. */
  'popup.rejoin': request({}).returns(),
  'popup.input': request({ id, event: z.union([inputEvent, mouseEvent]) }).returns(),
  /** Bytes from the CLI's terminal. */
  'popup.write': request({ id, base64: z.base64() }).returns(),
  'popup.resize': request({ id, size }).returns(),
  /** Opens the client's editor on a file of a worktree, and answers when the editor has ended. */
  'editor.file': request({ worktree: target, path: plainText.min(1), line }).returns(),
  /** Opens the client's editor on a text, and returns the text as the editor left it. */
  'editor.text': request({
    name: z.string().regex(/^\w[\w.-]{0,99}$/, 'is not a plain file name'),
    text: z.string(),
    line,
    /** The text is only there to be read, so it is never kept. */
    disposable: flag,
  }).returns<string>(),
  /** Goes on with the editor in this popup on a new connection, and answers as the request that opened it would have. */
  'editor.rejoin': request({ id }).returns<string>(),
  /** Shows the client the editors that others have open in the project that it is in now, and no others of theirs. */
  'editor.share': request({}).returns(),
  /** Takes another client's editor off this one's screen. It runs on. */
  'editor.hide': request({ id }).returns(),
};
