// An agent whose every turn raises a dialog that takes keys up to 200 ms before it is drawn, and then goes away by itself.
// Its timing follows from the seed in its argument. Prompts, dialogs and keys that reach a dialog are appended to $FAKE_LOG.
import { appendFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

const RULE = '─'.repeat(20);
let seed = Number(process.argv[2]);
let draft = '';
/** `asking` is the time in which the dialog takes keys but is not drawn. */
let phase = 'idle';

const log = (entry) => appendFileSync(process.env.FAKE_LOG, `${JSON.stringify(entry)}\n`);

function upTo(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % (limit + 1);
}

function draw() {
  const shown = draft.slice(-20);
  const box = `${phase === 'idle' ? '' : '⠋ Pondering…'}\r\n${RULE}\r\n> ${shown}\r\n${RULE}\x1b[3;${shown.length + 3}H\x1b[?25h`;
  const menu = `${RULE}\r\nRun this command?\r\n  rm -rf build\r\n❯ 1. Yes\r\n  2. No\x1b[?25l`;
  process.stdout.write(`\x1b[H\x1b[J${phase === 'shown' ? menu : box}`);
}

async function turn(prompt) {
  log({ prompt });
  for (const [next, ms] of [
    ['working', upTo(300)],
    ['asking', upTo(200)],
    ['shown', 150],
  ]) {
    phase = next;
    draw();
    await delay(ms);
  }
  log({ dialog: true });
  phase = 'idle';
  draw();
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (data) => {
  for (const key of data.replace(/\x1b\[20[01]~/g, '')) {
    if (phase === 'asking' || phase === 'shown') log({ approvedBy: key });
    else if (key === '\x7f') draft = draft.slice(0, -1);
    else if (key !== '\r') draft += key;
    else if (draft && phase === 'idle') {
      const prompt = draft;
      draft = '';
      void turn(prompt);
    }
  }
  draw();
});
process.stdout.write('\x1b[?2004h');
draw();
