import { z } from 'zod';
import { REGIONS, RULE_STATES } from './agent.ts';
import { compilePattern, splitCommand } from './config-text.ts';

const pattern = z
  .string()
  .min(1)
  .max(1000)
  .superRefine((source, context) => {
    try {
      compilePattern(source);
    } catch (error) {
      context.addIssue({
        code: 'custom',
        message: `${(error as Error).message}. Write a JavaScript regular expression.`,
      });
    }
  });

const commandLine = z.string().refine((line) => splitCommand(line)?.[0], 'Name a program, and close every quote.');

/** An `[agents.NAME]` table of config.toml. It stays plain data, so that it can be stored and sent. */
export const agentConfigSchema = z.strictObject({
  title: z.string().min(1).optional(),
  command: z.union([commandLine, z.array(z.string()).refine((words) => words[0], 'Name a program.')]).optional(),
  newline: z.string().min(1).optional(),
  enter_delay_ms: z.number().int().min(0).max(10_000).optional(),
  process_names: z.array(z.string().min(1)).optional(),
  prompt: pattern.optional(),
  placeholder: pattern.optional(),
  dialog_start: pattern.optional(),
  rules: z.array(z.strictObject({ state: z.enum(RULE_STATES), region: z.enum(REGIONS), pattern })).optional(),
  replace_rules: z.boolean().optional(),
  pass_env: z.array(z.string().min(1).max(200)).optional(),
  state: z.array(z.string().min(1)).optional(),
});

export type AgentConfig = z.infer<typeof agentConfigSchema>;
