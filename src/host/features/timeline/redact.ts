import { isCredential } from '../../../panes/credentials.ts';
import { HIDDEN, maskText } from '../../../panes/masking.ts';

/** What follows the name of a secret, and anything that reads like a key. */
const SECRETS_IN_PROSE =
  /(?<=(?:password|passwd|secret|token|api.?key|bearer)\w*(?:\s*[=:]\s*|\s+is\s+))\S+|(?=[\w+=-]*\d)[\w+=-]{20,}/gi;

/** For what the user wrote, where hiding too much costs little. In a command it would hide commit ids. */
export const redactProse = (text: string): string => maskText(text).replace(SECRETS_IN_PROSE, HIDDEN);

/** Hides the credentials that the host has seen, and words that look like one. */
export function redact(text: string): string {
  return maskText(text)
    .replace(/(?<!\w)([A-Z_][A-Z\d_]*)=("[^"]*"|'[^']*'|\S+)/g, (whole, name, value) =>
      isCredential(name, value) ? `${name}=${HIDDEN}` : whole,
    )
    .replace(/[^\s"'`]+/g, (word) => (isCredential('', word) ? HIDDEN : word));
}
