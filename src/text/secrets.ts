// Finds what reads like a credential in text that a person wrote. Hiding too much of such text costs little.

const NAME = '(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private).?key|bearer)\\w{0,40}';
const QUOTED = `"[^"\\n]+"|'[^'\\n]+'|\`[^\`\\n]+\``;
const VALUE = `${QUOTED}|\\S+`;

/** In each pattern, the first group is the text that introduces the secret, and the rest is the secret. */
const SECRETS = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|$)/gs,
  /(\bauthorization["']?\s*[=:]\s*["']?(?:bearer|basic|token) +)[^\s"']+/gi,
  new RegExp(`(${NAME}["']?(?:\\s*[=:]\\s*|\\s+is:?\\s+))(?:${VALUE})`, 'gi'),
  new RegExp(`(--(?:\\w{1,20}-){0,3}${NAME} +)(?!-)(?:${VALUE})`, 'gi'),
  // With only a space between, the next word is usually prose: "the password field".
  new RegExp(`(${NAME} +(?:to +)?)(?:${QUOTED}|(?=\\S{0,100}\\d)\\S{6,})`, 'gi'),
  /((?:^|\s)(?:-u|--user)[ =]["']?[^\s:]{1,100}:)[^\s"']+/g,
  // A key in base64 has slashes as a path does, but far more capitals.
  /()(?<![\w+/=])(?=(?:[a-z\d+/]*[A-Z]){10})(?=[A-Z\d+/]*[a-z])[A-Za-z\d+/]{32,}=*/g,
  /()(?<![\w+=-])(?=[\w+=-]*\d)[\w+=-]{20,}/g,
];

export const replaceSecrets = (text: string, replacement: string): string =>
  SECRETS.reduce((rest, pattern) => rest.replace(pattern, (_, lead: string) => lead + replacement), text);
