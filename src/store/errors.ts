/** An expected failure. Its message is for the user: it names the cause and the remedy. */
export class UserError extends Error {}

/** An action was given up before its first change, because its client cancelled it or went away. */
export class Cancelled extends UserError {
  constructor() {
    super('Cancelled before it began, so nothing was changed.');
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;
