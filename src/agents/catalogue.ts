import { split } from 'shlex';
import type { Agent } from './agent.ts';
import type { AgentConfig, Resume } from './agent-config.ts';
import { claude } from './builtin/claude.ts';
import { cline } from './builtin/cline.ts';
import { codex } from './builtin/codex.ts';
import { copilot } from './builtin/copilot.ts';
import { gemini } from './builtin/gemini.ts';
import { opencode } from './builtin/opencode.ts';
import { pi } from './builtin/pi.ts';
import { qwen } from './builtin/qwen.ts';
import { BoundedPattern, compilePattern, type PatternClass } from './patterns.ts';
import { isShell, programName } from './recognise.ts';

/** The built-in agents, in the order in which they are offered. */
export const BUILT_IN: Record<string, AgentConfig> = { claude, codex, gemini, copilot, opencode, qwen, pi, cline };

/** Long enough for the slowest of the built-in agents. */
export const CAUTIOUS_ENTER_DELAY_MS = 150;

/** Fills in what `config` leaves out, from the agents in `builtIn` or with defaults. Lists add to the built-in ones. */
function resolve(name: string, config: AgentConfig, builtIn: Map<string, Agent>, Pattern: PatternClass): Agent {
  const base = builtIn.get(name);
  const given = typeof config.command === 'string' ? split(config.command) : config.command;
  const command = given ?? base?.command ?? [name];
  // `[agents.opus] command = "claude --model opus"` has Claude's login, state and conversations.
  const program = base ?? builtIn.get(programName(command));
  const processNames = config.process_names ?? base?.processNames ?? (isShell(command) ? [] : [programName(command)]);
  const compiled = <T extends { pattern: string }>(rule: T) => ({
    ...rule,
    pattern: compilePattern(rule.pattern, Pattern),
  });
  const ownRules = (config.rules ?? []).map(compiled);
  const pattern = (source: string | undefined) => (source === undefined ? undefined : compilePattern(source, Pattern));
  const both = (inherited: string[] = [], own: string[] = []) => [...new Set([...inherited, ...own])];
  return {
    name,
    title: config.title ?? base?.title ?? name,
    command,
    processNames,
    programNames: program && !config.conversation ? program.programNames : processNames,
    newline: config.newline ?? base?.newline ?? '\n',
    enterDelayMs: config.enter_delay_ms ?? base?.enterDelayMs ?? CAUTIOUS_ENTER_DELAY_MS,
    pasteModeMeansReady: config.ready_on_paste_mode ?? base?.pasteModeMeansReady ?? false,
    prompt: pattern(config.prompt) ?? base?.prompt,
    placeholder: pattern(config.placeholder) ?? base?.placeholder,
    dialogStart: pattern(config.dialog_start) ?? base?.dialogStart,
    rules: config.replace_rules ? ownRules : [...ownRules, ...(base?.rules ?? [])],
    env: { ...program?.env, ...config.env },
    paneEnv: { ...base?.paneEnv, ...config.pane_env },
    credentials: both(program?.credentials, config.credentials),
    credentialsWhen: { ...program?.credentialsWhen, ...config.credentials_when },
    passEnv: both(program?.passEnv, config.pass_env),
    settingsFiles: both(program?.settingsFiles, config.settings_files),
    settingsRules: [...(program?.settingsRules ?? []), ...(config.settings_rules ?? []).map(compiled)],
    keychainVariables: { ...program?.keychainVariables, ...config.keychain_variables },
    providerVariables: both(program?.providerVariables, config.provider_variables),
    sessionVariables: both(program?.sessionVariables, config.session_variables),
    stateVariables: both(program?.stateVariables, config.state_variables),
    privateState: both(program?.privateState, config.private_state),
    sandboxState: [...(program?.sandboxState ?? []), ...(config.sandbox_state ?? [])],
    state: both(program?.state, config.state),
    homeFile: config.home_file ?? program?.homeFile,
    resume: config.resume ?? program?.resume,
    options: config.options ?? program?.options,
    conversation: config.conversation ?? program?.conversation,
    usage: config.usage ?? program?.usage,
  };
}

/**
 * The built-in agents with the user's changes, then the user's own.
 * `resumes` holds the `[resume.NAME]` tables, which are another spelling of `[agents.NAME.resume]`.
 */
export function agentCatalogue(
  configs: Record<string, AgentConfig>,
  resumes: Record<string, Resume> = {},
): Map<string, Agent> {
  // The built-in patterns are known to be quick, so they run without a time limit.
  const builtIn = new Map(
    Object.entries(BUILT_IN).map(([name, config]) => [name, resolve(name, config, new Map(), RegExp)]),
  );
  const agents = new Map(builtIn);
  for (const [name, config] of Object.entries(configs))
    agents.set(name, resolve(name, config, builtIn, BoundedPattern));
  for (const [name, resume] of Object.entries(resumes)) {
    const agent = agents.get(name);
    if (agent && !configs[name]?.resume) agents.set(name, { ...agent, resume });
  }
  return agents;
}
