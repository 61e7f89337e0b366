import { isCredential } from '../../panes/credentials.ts';
import type { Project } from '../projects/project.ts';

const HIDDEN = '[hidden]';
/** Shorter values, such as `1` or `true`, are switches, and would blot out ordinary words. */
const SHORTEST_SECRET = 6;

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
