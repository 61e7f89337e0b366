import { isCredential } from '../../../panes/credentials.ts';
import { HIDDEN, maskText } from '../../../panes/masking.ts';
import { replaceSecrets } from '../../../text/secrets.ts';

/** For what the user wrote, where hiding too much costs little. In a command it would hide commit ids. */
export const redactProse = (text: string): string => replaceSecrets(maskText(text), HIDDEN);

/** Hides the credentials that the host has seen, and words that look like one. */
export function redact(text: string): string {
  return maskText(text)
    .replace(/(?<!\w)([A-Z_][A-Z\d_]*)=("[^"]*"|'[^']*'|\S+)/g, (whole, name, value) =>
      isCredential(name, value) ? `${name}=${HIDDEN}` : whole,
    )
    .replace(/[^\s"'`]+/g, (word) => (isCredential('', word) ? HIDDEN : word));
}
