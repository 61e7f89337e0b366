// A stand-in for an agent CLI, so that the tests need none: an input box, a spinner while it works, and approval menus.
//
// Prompts: `think SECONDS`; `hold FILE` works until that file exists; `run COMMAND` asks first; `write PATH TEXT`;
// anything else is quoted back. With FAKE_LOG set, each prompt and each answer to a menu is appended there as JSON.
import { execSync } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MIN_TURN_MS = 900;

const transcript = ['Fake agent', ''];
let draft = '';
let turn;
let asking;
let onNo = false;
let pasted;
let unread = '';

const log = (entry) => process.env.FAKE_LOG && appendFileSync(process.env.FAKE_LOG, `${JSON.stringify(entry)}\n`);

function draw() {
  const { columns, rows } = process.stdout;
  const rule = '─'.repeat(columns);
  const typed = draft
    .split('\n')
    .slice(-3)
    .map((line, index) => `${index === 0 ? '>' : ' '} ${line.slice(3 - columns)}`);
  const status = turn ? [`${SPINNER[Math.floor(Date.now() / 100) % SPINNER.length]} Pondering…`] : [];
  const live = asking
    ? [rule, `Run this command?`, `  ${asking}`, `${onNo ? ' ' : '❯'} 1. Yes`, `${onNo ? '❯' : ' '} 2. No`]
    : [...status, rule, ...typed, rule];
  const lines = [...transcript.map((line) => line.slice(0, columns)), ...live].slice(-rows);
  const cursor = asking ? '\x1b[?25l' : `\x1b[${lines.length - 1};${typed.at(-1).length + 1}H\x1b[?25h`;
  process.stdout.write(`\x1b[?2026h\x1b[H\x1b[J${lines.join('\r\n')}${cursor}\x1b[?2026l`);
}

function work(isOver, finish) {
  const began = Date.now();
  turn = setInterval(() => {
    const elapsedMs = Date.now() - began;
    if (elapsedMs >= MIN_TURN_MS && isOver(elapsedMs)) {
      clearInterval(turn);
      turn = undefined;
      finish();
    }
    draw();
  }, 100);
}

const say = (text) => transcript.push(`• ${text}`, '');

function submit(prompt) {
  log({ prompt });
  transcript.push(`You: ${prompt.split('\n')[0]}`, '');
  const [, verb, rest] = /^(\S*)\s*(.*)$/s.exec(prompt);
  const isOver = (elapsedMs) =>
    verb === 'think' ? elapsedMs >= Number(rest) * 1000 : verb !== 'hold' || existsSync(rest);
  work(isOver, () => {
    if (verb === 'run') asking = rest;
    else if (verb === 'write') writeFileSync(rest.split(' ')[0], `${rest.split(' ').slice(1).join(' ')}\n`);
    if (!asking) say(`Finished: ${prompt.split('\n')[0]}`);
  });
}

function answer(approved) {
  const command = asking;
  asking = undefined;
  onNo = false;
  log({ [approved ? 'approved' : 'denied']: command });
  work(
    () => true,
    () => say(approved ? `Ran it: ${execSync(command).toString().trim()}` : 'Denied.'),
  );
}

function press(key) {
  if (asking) {
    // Like the real ones, it takes Enter and `y` as "Yes".
    if (key === '\x1b[A' || key === '\x1b[B') onNo = key === '\x1b[B';
    else if ('\ry12n\x1b'.includes(key)) answer(key === '\r' ? !onNo : 'y1'.includes(key));
  } else if (key === '\r') {
    if (draft && !turn) submit(draft);
    draft = '';
  } else if (key === '\x04') process.exit(0);
  else if (key === '\x03' || key === '\x15') draft = '';
  else if (key === '\x7f') draft = draft.slice(0, -1);
  else if (key === '\n' || key === '\x1b\r') draft += '\n';
  else if (key >= ' ') draft += key;
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (data) => {
  const [, whole, rest] = /^(.*?)(\x1b\[[\d;]*)?$/s.exec(unread + data);
  unread = rest ?? '';
  for (const [key] of whole.matchAll(/\x1b\[[\d;]*[~A-Za-z]|\x1b\r|./gsu)) {
    if (key === '\x1b[200~') pasted = '';
    else if (key === '\x1b[201~') {
      if (!asking) draft += pasted.replaceAll('\r', '\n');
      pasted = undefined;
    } else if (pasted === undefined) press(key);
    else pasted += key;
  }
  draw();
});
process.stdout.on('resize', draw);
process.stdout.write('\x1b[?2004h');
draw();
