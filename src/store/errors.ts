/** An expected failure. Its message is for the user: it names the cause and the remedy. */
export class UserError extends Error {
  get isExpected(): boolean {
    return true;
  }
}

/** Unlike `instanceof`, this also knows one from another bundle, which has its own copy of the class. */
export const isUserError = (error: unknown): boolean => (error as UserError | undefined)?.isExpected === true;

/** An action was given up before its first change, because its client cancelled it or went away. */
export class Cancelled extends UserError {
  constructor() {
    super('Cancelled before it began, so nothing was changed.');
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** As Node and git word them. Git says only "unable to write" or "failed to insert" for some. */
const DISK_FAILURE =
  /\b(ENOSPC|EDQUOT|EIO|EROFS)\b|No space left|Out of diskspace|quota exceeded|Input\/output error|Read-only file system|unable to write|failed to insert/i;

/** Adds the remedy, if the error is the disk's. */
export function withRemedy(error: unknown): unknown {
  const cause = messageOf(error);
  if (!DISK_FAILURE.test(cause) || cause.includes('Check the disk')) return error;
  return new UserError(`${cause.replace(/\.$/, '')}. Check the disk's space and health, and try again.`);
}

/** What git cannot read is removed by being set aside whole. A failing disk stops the removal, since a retry can do better. */
export function unlessDiskFailed(error: unknown): null {
  if (DISK_FAILURE.test(messageOf(error))) throw withRemedy(error);
  return null;
}
