// An agent that canopy has no rules for. Its box has no prompt sign, its buttons differ only in colour, and it shortens
// a command to the width of its pane. It appends what it is sent, and what is chosen, to the file in its first argument.
import { appendFileSync } from 'node:fs';

const BUTTONS = ['Allow always', 'Allow', 'Deny'];
const log = (line) => appendFileSync(process.argv[2], `${JSON.stringify(line)}\n`);
const inverse = (text) => `\x1b[7m${text}\x1b[27m`;
let [draft, said, pasting, selected] = ['', '', false, 0];
let command;

function draw() {
  const { columns } = process.stdout;
  const rule = '─'.repeat(columns);
  const fitted = command?.length > columns - 12 ? `${command.slice(0, columns - 12)}…` : command;
  const buttons = BUTTONS.map((label, index) => (index === selected ? inverse(label) : label)).join('   ');
  const live = command
    ? [' Permission needed', '', `   ${fitted}`, '', ` ${buttons}`]
    : (draft + inverse(' ')).split('\n');
  process.stdout.write(`\x1b[H\x1b[J${[said, '', rule, ...live, rule, 'a footer'].join('\r\n')}`);
}

function choose(key) {
  selected += { '\x1b[C': 1, '\x1b[D': -1 }[key] ?? 0;
  if (key !== '\r') return;
  log(`${BUTTONS[selected]}: ${command}`);
  [command, selected] = [undefined, 0];
}

function submit() {
  log(draft);
  command = /^run (.*)/.exec(draft)?.[1];
  said = `I read ${draft.split('\n').length} lines.`;
  draft = '';
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (data) => {
  for (const [key] of data.matchAll(/\x1b\[[\d;]*[~A-Z]|./gsu)) {
    if (key === '\x1b[200~' || key === '\x1b[201~') pasting = key === '\x1b[200~';
    else if (command) choose(key);
    else if (key === '\r' && !pasting) submit();
    else draft += key.replace('\r', '\n');
  }
  draw();
});
process.stdout.on('resize', draw).write('\x1b[?1049h\x1b[?25l\x1b[?2004h');
draw();
