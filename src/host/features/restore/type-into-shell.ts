import type { Pane } from '../../core/panes/pane.ts';
import { until } from '../../core/panes/until.ts';

const PROMPT_TIMEOUT_MS = 20_000;
const AGENT_TIMEOUT_MS = 10_000;

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** Waits for the shell's first prompt. Resolves to false if a start-up file asks a question or the user types first. */
async function showsFirstPrompt(pane: Pane): Promise<boolean> {
  const { monitor } = pane;
  const typed = new AbortController();
  const onInput = (keys: string) => !keys.startsWith('\x1b') && typed.abort();
  pane.on('input', onInput);
  const settled = () => ['idle', 'waiting'].includes(monitor?.verdict.state ?? '');
  await until(pane, settled, { timeoutMs: PROMPT_TIMEOUT_MS, signal: typed.signal });
  pane.off('input', onInput);
  return pane.monitor === monitor && monitor?.verdict.state === 'idle' && !typed.signal.aborted;
}

/** Resumes an agent in a shell that has just started, as the user would, so that the shell is there when it ends. */
export async function typeIntoShell(pane: Pane, command: string[]): Promise<void> {
  const { monitor } = pane;
  const line = command.map(quoted).join(' ');
  const ready = await showsFirstPrompt(pane);
  if (ready) {
    // Typed, a tab in a value would complete and an escape would edit the line.
    if (/\p{Cc}/u.test(line)) pane.input.send({ type: 'paste', text: line });
    else pane.input.send(Buffer.from(line));
    pane.input.send(Buffer.from('\r'));
    await until(pane, () => !!monitor?.agent, { timeoutMs: AGENT_TIMEOUT_MS });
  }
  if (pane.monitor !== monitor) return;
  if (!ready) pane.project.host.warn(`To resume the conversation in ${pane.name}, run there: ${line}`);
  pane.setRevivesAgent(false);
}
