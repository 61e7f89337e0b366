// An agent that makes a file the instant it gets a prompt, which is that file's name. Its argument is a first prompt.
import { writeFileSync } from 'node:fs';

const RULE = '─'.repeat(20);
const TURN_MS = 1500;
let draft = '';
let frame = 0;
let spinner;

function draw() {
  const status = spinner ? `${'⠋⠙⠹⠸⠼⠴'[frame++ % 6]} Pondering…` : '';
  process.stdout.write(`\x1b[H\x1b[J${status}\r\n${RULE}\r\n> ${draft}\r\n${RULE}\x1b[3;${draft.length + 3}H`);
}

function submit(name) {
  writeFileSync(name, 'the first edit\n');
  draft = '';
  process.stdout.write('\x1b]7501;state=working\x1b\\');
  spinner = setInterval(draw, 100);
  setTimeout(() => {
    spinner = void clearInterval(spinner);
    process.stdout.write('\x1b]7501;state=idle\x1b\\');
    draw();
  }, TURN_MS);
}

if (process.argv[2]) submit(process.argv[2]);
process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (data) => {
  for (const key of data.replace(/\x1b\[20[01]~/g, '')) {
    if (key !== '\r') draft += key;
    else if (draft) submit(draft);
  }
  draw();
});
process.stdout.write('\x1b[?2004h');
draw();
