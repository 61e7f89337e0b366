// Panes that print without pause are read in rotation, one read in each round of the event loop, so a key waits for one
// read at most.

const MAX_ECHO_WAIT_MS = 3;

interface Reader {
  resume(): unknown;
}

const waiting: Reader[] = [];
let turnIsDue = false;
let echo: { from: Reader; timer: NodeJS.Timeout } | undefined;

function giveTurns(): void {
  if (turnIsDue || waiting.length === 0) return;
  turnIsDue = true;
  setImmediate(() => {
    turnIsDue = false;
    if (echo) return;
    waiting.shift()?.resume();
    giveTurns();
  });
}

function endEchoWait(): void {
  clearTimeout(echo?.timer);
  echo = undefined;
  giveTurns();
}

/** Resumes a paused reader when the rotation reaches it. */
export function waitForTurn(reader: Reader): void {
  waiting.push(reader);
  giveTurns();
}

/** Pauses the rotation until `from` has been read, so that the host is free when that pane's echo arrives. */
export function holdFloodsFor(from: Reader): void {
  if (echo || waiting.length === 0 || waiting.includes(from)) return;
  echo = { from, timer: setTimeout(endEchoWait, MAX_ECHO_WAIT_MS) };
}

export function noteRead(reader: Reader): void {
  if (echo?.from === reader) endEchoWait();
}
