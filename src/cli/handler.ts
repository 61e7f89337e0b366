import type { HostClient } from '../client/host-client.ts';
import type { Target } from '../client/machines/target.ts';
import type { CliGroup, CliName } from '../commands/index.ts';
import type { CommandLine, Values } from '../commands/parse.ts';
import type { Report } from './output.ts';

export interface Context extends Pick<CommandLine, 'misuse'> {
  /** Connects to the host, and starts it if need be. The connection ends with the command. */
  connect(): Promise<HostClient>;
  /** Connects, and makes one request. */
  request: HostClient['request'];
  /** The id of the pane that the command runs in. */
  here: string | undefined;
  /** The machine that `--on` names. Requests go to its host. */
  on: Target | undefined;
}

export type Handler<Name extends CliName> = (input: Values<Name> & Context) => Promise<Report | undefined>;

/** One handler for each command of a group, so that a record without a handler fails the type check. */
export type Handlers<Group extends CliGroup> = { [Name in CliName<Group>]: Handler<Name> };
