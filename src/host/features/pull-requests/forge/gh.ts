// Runs the user's own gh. It holds the login, so canopy never sees a token.
import { delimiter, isAbsolute } from 'node:path';
import { execa } from 'execa';
import type { Environment } from '../../../../panes/environment.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import { ForgeError } from './forge.ts';

const TIMEOUT_MS = 20_000;
const DOWNLOAD_TIMEOUT_MS = 90_000;
const MAX_ANSWER_BYTES = 32 * 2 ** 20;
const SIGN_IN_EXIT_CODE = 4;
const DEFAULT_LIMIT_SECONDS = 60;

/** How to start a program for the user. It runs outside the repository, and never prompts. */
export function quietly(client: Environment) {
  // These would put colours or traces into what is parsed.
  const { GH_FORCE_TTY, CLICOLOR_FORCE, GH_DEBUG, DEBUG, GH_REPO, ...kept } = client;
  const PATH = (client.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter);
  const env = { ...kept, PATH, NO_COLOR: '1', GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' };
  return { env, extendEnv: false, cwd: '/', reject: false, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
}

export const noGh = () =>
  new ForgeError('gh was not found on PATH. Install it from https://cli.github.com, and run "gh auth login".', {
    absent: true,
  });

interface Outcome {
  code?: string | undefined;
  timedOut: boolean;
  exitCode?: number | undefined;
  stderr: string | undefined;
}

function rateLimit(host: string, headers: string): ForgeError {
  const header = (name: string) => Number(new RegExp(`^${name}: *(\\d+)`, 'im').exec(headers)?.[1] ?? Number.NaN);
  const untilReset = header('x-ratelimit-remaining') === 0 && header('x-ratelimit-reset') - Date.now() / 1000;
  const seconds = Math.min(Math.max(header('retry-after') || untilReset || DEFAULT_LIMIT_SECONDS, 1), 3600);
  const wait = seconds <= 60 ? 'a minute' : `${Math.ceil(seconds / 60)} minutes`;
  return new ForgeError(`The rate limit of ${host} has been reached. Try again in ${wait}.`, {
    retryAt: Date.now() + seconds * 1000,
  });
}

function failure(host: string, { code, timedOut, exitCode, stderr = '' }: Outcome, headers = ''): ForgeError {
  if (code === 'ENOENT') return noGh();
  if (timedOut)
    return new ForgeError(`${host} did not answer in time, so gh was stopped. Check the network, and try again.`);
  if (exitCode === SIGN_IN_EXIT_CODE || /HTTP 401/.test(stderr))
    return new ForgeError(
      `gh is not signed in to ${host}, or its login has expired. Run "gh auth login --hostname ${host}".`,
    );
  if (/rate limit|HTTP 429/i.test(stderr)) return rateLimit(host, headers);
  const said = visibleText(stderr.trim().replace(/^gh: /, '').replace(/\s+/g, ' ').slice(0, 400).replace(/\.$/, ''));
  if (
    /error connecting|dial (tcp|unix)|no such host|connection (refused|reset)|unreachable|timeout|\bEOF\b/i.test(said)
  )
    return new ForgeError(`Cannot reach ${host} (${said}). Check the network, and try again.`);
  return new ForgeError(`The request to ${host} failed: ${said || 'gh gave no reason'}. Try again later.`);
}

export interface GraphqlAnswer<Data> {
  data?: Data | null;
  /** There can be both data and errors: a field that failed is then null. */
  errors?: { type?: string; message: string }[];
}

/** Makes one GraphQL request. It goes in on stdin, so no text is ever an argument or subject to gh's placeholders. */
export async function graphql<Data>(env: Environment, host: string, query: string, variables: object) {
  const outcome = await execa('gh', ['api', 'graphql', '--hostname', host, '--include', '--input', '-'], {
    ...quietly(env),
    input: JSON.stringify({ query, variables }),
    maxBuffer: MAX_ANSWER_BYTES,
  });
  const [, headers = '', body = ''] = /^(.*?)\r?\n\r?\n(.*)$/s.exec(outcome.stdout ?? '') ?? [];
  let answer: GraphqlAnswer<Data> | undefined;
  try {
    answer = JSON.parse(body);
  } catch {
    // What gh has said on stderr explains it.
  }
  if (answer?.errors?.some(({ type }) => type?.startsWith('RATE_LIMIT'))) throw rateLimit(host, headers);
  if (/^HTTP\S* 200/.test(headers) && (answer?.data || answer?.errors)) return answer;
  throw failure(host, outcome, headers);
}

/** Returns the last bytes of a download of any size, of which no more than that is ever held. */
export async function downloadEnd(env: Environment, host: string, path: string, bytes: number): Promise<Buffer> {
  const download = async (...options: string[]) => {
    const running = execa('gh', ['api', path, '--hostname', host, ...options], {
      ...quietly(env),
      timeout: DOWNLOAD_TIMEOUT_MS,
      stdin: 'ignore',
      buffer: { stdout: false },
    });
    const chunks: Buffer[] = [];
    let size = 0;
    running.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      while (size - (chunks[0]?.length ?? 0) >= bytes) size -= chunks.shift()?.length ?? 0;
    });
    return { outcome: await running, end: Buffer.concat(chunks).subarray(-bytes) };
  };
  // A recent gh refuses to print escape sequences without this option, and an older one does not know it.
  let { outcome, end } = await download('--allow-escape-sequences');
  if (outcome.stderr?.includes('unknown flag')) ({ outcome, end } = await download());
  if (outcome.failed) throw failure(host, outcome);
  return end;
}
