import { isCredential } from '../../panes/credentials.ts';
import type { Project } from '../projects/project.ts';

const HIDDEN = '[hidden]';
/** Shorter values, such as `1` or `true`, are switches, and would blot out ordinary words. */
const SHORTEST_SECRET = 6;
/** What follows the name of a secret, and anything that reads like a key. */
const SECRETS_IN_PROSE =
  /(?<=(?:password|passwd|secret|token|api.?key|bearer)\w*(?:\s*[=:]\s*|\s+is\s+))\S+|(?=[\w+=-]*\d)[\w+=-]{20,}/gi;

/** For what the user wrote, where hiding too much costs little. In a command it would hide commit ids. */
export const redactProse = (text: string): string => text.replace(SECRETS_IN_PROSE, HIDDEN);

/** Hides the credentials in the environments that the project knows, and words that look like one. */
export function redact({ env, panes }: Project, text: string): string {
  const secrets = [env, ...panes.map((pane) => pane.launch?.given ?? {})]
    .flatMap((variables) => Object.entries(variables))
    .flatMap(([name, value]) => (value.length >= SHORTEST_SECRET && isCredential(name, value) ? value : []))
    .sort((a, b) => b.length - a.length);
  return secrets
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
    .replace(/(?<!\w)([A-Z_][A-Z\d_]*)=("[^"]*"|'[^']*'|\S+)/g, (whole, name, value) =>
      isCredential(name, value) ? `${name}=${HIDDEN}` : whole,
    )
    .replace(/[^\s"'`]+/g, (word) => (isCredential('', word) ? HIDDEN : word));
}
