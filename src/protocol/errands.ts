// Whatever may prompt (signing, hooks, a push) is prepared by the host and run by the client, on its terminal.
import type { HostClient } from '../client/host-client.ts';

export interface Errand {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface ErrandOutcome {
  ok: boolean;
  /** The end of each. */
  stdout: string;
  stderr: string;
}

/** The reply to a request that may need errands: the next one, or the result. */
export type Step<Result> = { errand: Errand; ticket: number } | { result: Result };

export const KEPT_OUTPUT = 2000;
/** Long, since a hook may run a test suite and a prompt waits for a person. */
const TIMEOUT_MINUTES = 60;
const LAST_OUTPUT_MS = 1000;

/** All that it prints goes to stderr, which leaves stdout to `--json`. */
async function run({ file, args, cwd, env }: Errand, echoesStdout: boolean): Promise<ErrandOutcome> {
  const { spawn } = await import('node:child_process');
  let timer: NodeJS.Timeout | undefined;
  return new Promise<ErrandOutcome>((resolve) => {
    const output = { stdout: '', stderr: '' };
    const child = spawn(file, args, { cwd, env, stdio: ['inherit', 'pipe', 'pipe'] });
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        output[name] = (output[name] + text).slice(-KEPT_OUTPUT);
        if (name === 'stderr' || echoesStdout) process.stderr.write(text);
      });
    }
    const fail = (reason: string) => {
      process.stderr.write(`${reason}\n`);
      resolve({ ok: false, stdout: output.stdout, stderr: `${output.stderr}${reason}`.slice(-KEPT_OUTPUT) });
    };
    const closed = (code: number | null) => resolve({ ok: code === 0, ...output });
    timer = setTimeout(async () => {
      child.off('close', closed);
      const { endTree } = await import('../client/end-tree.ts');
      if (child.pid) await endTree(child.pid);
      fail(`It took over ${TIMEOUT_MINUTES} minutes and was stopped.`);
    }, TIMEOUT_MINUTES * 60_000);
    child.on('error', ({ message }) => fail(message));
    child.on('close', closed);
    child.on('exit', () => {
      clearTimeout(timer);
      // A daemon that it started may hold its pipes open.
      setTimeout(() => {
        child.stdout.destroy();
        child.stderr.destroy();
      }, LAST_OUTPUT_MS).unref();
    });
  }).finally(() => clearTimeout(timer));
}

/** Runs a request's errands until it has a result. */
export async function runErrands<Result>(host: HostClient, first: Step<Result>): Promise<Result> {
  let step = first;
  while ('errand' in step) {
    const outcome = await run(step.errand, step.errand.file !== 'git');
    step = (await host.request('errand.done', { ticket: step.ticket, ...outcome })) as Step<Result>;
  }
  return step.result;
}
