// The programs in the panes: a bash script each, and the text that shows that it runs.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PANE_MARK } from './measure/processes.js';

const WORDS = 'request handled cache miss retry worker queue flushed socket closed index rebuilt token'.split(' ');
const REST = 'exec cat >/dev/null';

export const paneCommand = ({ script }) => ['env', PANE_MARK, 'bash', '-c', script];

export const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** `count` panes made by `make`, named like `busy001`. */
export const several = (count, kind, make) =>
  Array.from({ length: count }, (_, index) => make(`${kind}${String(index + 1).padStart(3, '0')}`));

/** The pty echoes what is typed, so no program's own delay is in the figure. */
export const quiet = (name) => ({ name, script: `echo ${name}:ready; ${REST}`, shows: `${name}:ready` });

/** The prompt counts commands, so each one can be told from the last. */
export const shell = () => ({ name: 'shell', script: `PS1='prompt-\\#>' exec bash --norc`, shows: prompt(1) });
export const prompt = (number) => `prompt-${number}>`;

/** Redraws a spinner 20 times a second and prints 4 lines a second, by the clock, so that load does not slow it. */
export const busy = (name) => ({
  name,
  shows: `${name}:`,
  script: `glyphs=(⠋ ⠙ ⠹ ⠸ ⠼ ⠴ ⠦ ⠧ ⠇ ⠏); start=\${EPOCHREALTIME/./}
    for ((n = 1; ; n++)); do
      line=; ((n % 5)) || line="\\e[32mok\\e[0m read src/module-$n.ts\\n"
      printf '\\r\\e[K%b\\e[35m%s\\e[0m ${name}:%d working' "$line" "\${glyphs[n % 10]}" $n
      left=$((start + n * 50000 - \${EPOCHREALTIME/./}))
      ((left > 0)) && printf -v left '0.%06d' $left && read -rt $left
    done`,
});

/** Writes a coloured log whose lines begin `NAME:NUMBER`, of `bytes` or of `lines`. */
function colouredLog(directory, name, { bytes = Infinity, lines = Infinity }) {
  const rows = [];
  for (let size = 0; size < bytes && rows.length < lines; size += rows.at(-1).length) {
    const n = rows.length + 1;
    const words = Array.from({ length: 5 + (n % 7) }, (_, index) => WORDS[(n * (index + 3) + index) % WORDS.length]);
    rows.push(`${name}:${n} \x1b[3${1 + (n % 6)}m${words[0]}\x1b[0m ${words.join(' ')} \x1b[2m${n % 997} ms\x1b[0m\n`);
  }
  const path = join(directory, `${name}-${rows.length}.log`);
  if (!existsSync(path)) writeFileSync(path, rows.join(''));
  return { cat: `cat ${quoted(path)}`, lastLine: `${name}:${rows.length} ` };
}

export const bigLog = (directory) => colouredLog(directory, 'log', { bytes: 20e6 });

export function flooding(directory, name) {
  return { name, script: `while ${colouredLog(directory, name, { bytes: 5e6 }).cat}; do :; done`, shows: `${name}:` };
}

/** Prints that many lines, leaves a file named after the pane in the home, and then runs `next`. */
export function filled(directory, name, lines, next = REST) {
  const script = `${colouredLog(directory, 'old', { lines }).cat}; echo ${name}:ready; : >~/${name}; ${next}`;
  return { name, script, shows: `${name}:ready` };
}
