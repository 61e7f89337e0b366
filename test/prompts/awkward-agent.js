// An agent that misbehaves in one way, named by its argument, and appends every byte that it is sent to $KEY_LOG.
import { appendFileSync, existsSync } from 'node:fs';

const [mode, trigger] = process.argv.slice(2);
const RULE = '─'.repeat(30);
let draft = '';
let selected = 0;
let above = '';
let textAt = 0;
let asking = mode === 'menu' || mode === 'frozen-menu';

function draw() {
  const options = ['1. Yes', '2. No'].map((label, index) => `${index === selected ? '❯' : ' '} ${label}`);
  const menu = `${[RULE, 'Run this command?', '  ls', ...options].join('\r\n')}\x1b[?25l`;
  const lines = draft.split('\n');
  const box = `${above && `${above}\r\n`}${RULE}\r\n> ${lines.join('\r\n  ')}\r\n${RULE}\x1b[${lines.length + (above ? 2 : 1)};${lines.at(-1).length + 3}H\x1b[?25h`;
  const unreadable = 'Dateien entfernen\r\n\r\n    Alle      Wenige\x1b[?25l';
  process.stdout.write(`\x1b[H\x1b[J${mode === 'unknown-menu' ? unreadable : asking ? menu : box}`);
}

/** Like a Gemini that is starting up, it seems to work on the message, and then shows that Enter broke the line. */
function breakLineLate() {
  process.stdout.write('\x1b]7501;state=working\x1b\\');
  setTimeout(() => {
    draft += '\n';
    draw();
    process.stdout.write('\x1b]7501;state=idle\x1b\\');
  }, 500);
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (keys) => {
  appendFileSync(process.env.KEY_LOG, keys);
  if (mode === 'frozen-menu' || mode === 'blind') return;
  if (asking && keys === '\x1b[B') selected = 1;
  if (mode === 'dialog-on-paste') asking = true;
  for (const key of keys.replace(/\x1b\[20[01]~|[\x00-\x14\x16-\x1f]/g, ''))
    draft = key === '\x15' ? '' : key === '\x7f' ? draft.slice(0, -1) : draft + key;
  if (mode === 'no-paste-mode' && keys.endsWith('\r')) draft = '';
  if (mode === 'first-enter-breaks-line' && keys === '\r') draft = draft.endsWith('\n') ? '' : `${draft}\n`;
  if (mode === 'busy-line-break' && keys === '\r') {
    if (draft.endsWith('\n')) draft = '';
    else return breakLineLate();
  }
  if (mode === 'bursts') {
    // Like Codex, it takes an Enter within 120 ms of text as a line break.
    if (keys !== '\r') textAt = Date.now();
    if (keys.endsWith('\r')) [above, draft] = Date.now() - textAt > 120 ? [`Sent: ${draft}`, ''] : ['', `${draft}\n`];
  }
  draw();
});
if (mode === 'working') {
  // With only a spinner to go by, it would look idle whenever it was held up for a second.
  process.stdout.write('\x1b]7501;state=working\x1b\\');
  let frame = 0;
  setInterval(() => {
    above = `${'⠋⠙⠹⠸⠼⠴'[frame++ % 6]} Pondering…`;
    draw();
  }, 100);
}
if (mode === 'dialog-on-cue') {
  setInterval(() => {
    if (asking === existsSync(trigger)) return;
    asking = !asking;
    draw();
  }, 20);
}
if (mode !== 'no-paste-mode') process.stdout.write('\x1b[?2004h');
draw();
