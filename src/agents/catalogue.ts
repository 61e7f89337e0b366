import type { Agent } from './agent.ts';
import type { AgentConfig } from './agent-config.ts';
import { claude } from './builtin/claude.ts';
import { codex } from './builtin/codex.ts';
import { copilot } from './builtin/copilot.ts';
import { gemini } from './builtin/gemini.ts';
import { opencode } from './builtin/opencode.ts';
import { compilePattern, splitCommand } from './config-text.ts';
import { isShell, programName } from './recognise.ts';

/** Long enough for the slowest of the built-in agents. */
const CAUTIOUS_ENTER_DELAY_MS = 150;

function configured(name: string, config: AgentConfig, base: Agent | undefined): Agent {
  const given = typeof config.command === 'string' ? splitCommand(config.command) : config.command;
  const command = given ?? base?.command ?? [name];
  const ownRules = (config.rules ?? []).map((rule) => ({ ...rule, pattern: compilePattern(rule.pattern) }));
  const pattern = (source: string | undefined) => (source === undefined ? undefined : compilePattern(source));
  return {
    ...base,
    name,
    title: config.title ?? base?.title ?? name,
    command,
    newline: config.newline ?? base?.newline ?? '\n',
    enterDelayMs: config.enter_delay_ms ?? base?.enterDelayMs ?? CAUTIOUS_ENTER_DELAY_MS,
    processNames: config.process_names ?? base?.processNames ?? (isShell(command) ? [] : [programName(command)]),
    prompt: pattern(config.prompt) ?? base?.prompt,
    placeholder: pattern(config.placeholder) ?? base?.placeholder,
    dialogStart: pattern(config.dialog_start) ?? base?.dialogStart,
    rules: config.replace_rules ? ownRules : [...ownRules, ...(base?.rules ?? [])],
  };
}

/** The built-in agents with the user's changes, then the user's own. */
export function agentCatalogue(overrides: Record<string, AgentConfig>): Map<string, Agent> {
  const agents = new Map([claude, codex, gemini, copilot, opencode].map((agent) => [agent.name, agent]));
  for (const [name, config] of Object.entries(overrides)) agents.set(name, configured(name, config, agents.get(name)));
  return agents;
}
