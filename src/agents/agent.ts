import type { AgentConfig, ConversationSource, Options, Resume, RuleConfig, UsageSource } from './agent-config.ts';

/**
 * - `title`: the window title.
 * - `status`: the last few lines above the input box.
 * - `footer`: the lines below the input box.
 * - `bottom`: the last lines of a screen that shows no input box.
 */
export type Region = RuleConfig['region'];

export interface Rule extends Omit<RuleConfig, 'pattern'> {
  pattern: RegExp;
}

/** What the detector knows about one agent's screens, on top of what it knows about any. */
export interface ScreenRules {
  rules: readonly Rule[];
  /** What precedes the text in its input prompt, if that is no usual marker. */
  prompt?: RegExp | undefined;
  /** What its empty input box says, for themes that do not grey it out. */
  placeholder?: RegExp | undefined;
  /** The first line of a dialog that has no frame. */
  dialogStart?: RegExp | undefined;
}

/** An `AgentConfig` with its defaults filled in and its screen patterns compiled. */
export interface Agent extends ScreenRules {
  name: string;
  title: string;
  command: string[];
  /** The names that its program goes by, without folder or extension. */
  processNames: string[];
  /** The names of the process that holds the conversation, which `processNames` may not list if it has a wrapper. */
  programNames: string[];
  /** The bytes that insert a line break in its input box. */
  newline: string;
  /** How long after a paste the agent takes Enter as Enter. */
  enterDelayMs: number;
  /** The agent draws its input box before it reads the keyboard, and is ready once it asks for bracketed pastes. */
  pasteModeMeansReady: boolean;
  /** Variables that it is started with, unless the user has set them. */
  env: Record<string, string>;
  /** The same, but for every pane, so that it has them when a shell or a script starts it. */
  paneEnv: Record<string, string>;
  /** Variables that sign it in. No pane in an account inherits them. */
  credentials: string[];
  /** Credentials that it gets only while the variable that they are listed under is set. */
  credentialsWhen: Record<string, string[]>;
  /** Patterns for further credentials that it may inherit. */
  passEnv: string[];
  /** The user's own settings files, which may choose a provider or name a variable that holds a key. */
  settingsFiles: string[];
  /** A rule that matches the settings lets its credentials through. One without any passes the variables in its match. */
  settingsRules: { pattern: RegExp; credentials?: string[] | undefined }[];
  /** Variables that keep an account's login apart from the others in the macOS keychain. `~` is the account's home. */
  keychainVariables: Record<string, string>;
  /** Patterns for variables that are no secrets, but choose whose login is used or where it is sent. */
  providerVariables: string[];
  /** Variables that it sets for its children. They would tell a new pane that it runs inside the agent. */
  sessionVariables: string[];
  /** Variables that move its state to another folder. */
  stateVariables: string[];
  /** The folders with its login and history. Other agents' sandboxes cannot see them. */
  privateState: string[];
  /** What its own sandbox shares of those. With nothing here, it may write them whole. */
  sandboxState: NonNullable<AgentConfig['sandbox_state']>;
  /** Further folders that its sandbox may write. */
  state: string[];
  /** A file that it keeps in the home itself, unless the variable names its first private folder. */
  homeFile: AgentConfig['home_file'];
  resume: Resume | undefined;
  options: Options | undefined;
  conversation: ConversationSource | undefined;
  usage: UsageSource | undefined;
}

export type Agents = ReadonlyMap<string, Agent>;

/** Collects a list from every agent, without repeats. */
export const fromAll = (agents: Agents, list: (agent: Agent) => string[]): string[] => [
  ...new Set([...agents.values()].flatMap(list)),
];
