/** Longer text is saved as a file, and the prompt carries its path. */
export const MAX_INLINE_BYTES = 128 * 1024;
/** A prompt's text and files together. */
export const MAX_PROMPT_BYTES = 8 * 1024 * 1024;
export const TOO_LARGE =
  'That is over 8 MB, so nothing was sent. Put it where the agent can read it, and send the path.';

/** What has become of one prompt for one pane. */
export interface Receipt {
  id: string;
  /** Its name. */
  pane: string;
  status: 'delivered' | 'queued' | 'failed';
  /** What holds it up, or why it failed. */
  reason: string | null;
}

/** One that is waiting, or has failed. */
export interface QueuedPrompt extends Receipt {
  paneId: string;
  /** When it was queued, in milliseconds since 1970. */
  at: number;
  text: string;
}

/** What has become of raw text that was typed into panes, by their names. */
export interface TypingOutcome {
  typed: string[];
  /** Those that missed some of it, and will not get it later. */
  heldOut: string[];
  /** Those that missed a line, and will get it from their prompt queue. */
  queued: string[];
  /** Why a line could not be queued. */
  problems: string[];
}
