// The fields that describe an agent: in an `[agents.NAME]` table of config.toml, and in the files of builtin/.
// docs/agents.md explains each one.
import { split } from 'shlex';
import { z } from 'zod';
import { compilePattern } from './patterns.ts';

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

function namesProgram(line: string): boolean {
  try {
    return Boolean(split(line)[0]);
  } catch {
    return false;
  }
}

const text = z.string().min(1);
const texts = z.array(text);
const namesInFolder = z.array(text.regex(/^(?!\/|(.*\/)?\.\.(\/|$))/, 'must be a path inside the folder')).optional();

/** How a sandbox gets one of the private folders. What is not listed is copied in, and never comes back. */
const sandboxState = z.strictObject({
  folder: text,
  /** Folders that are the real ones. `.` is the whole folder. */
  conversations: namesInFolder,
  /** JSON files that are kept the same on both sides. */
  logins: namesInFolder,
  /** Matches a `key=value` in a login that would make the agent run something. Such a login does not come back. */
  login_runs: pattern.optional(),
  /** What the sandbox starts without, and makes for itself. */
  scratch: namesInFolder,
  /** A SQLite file that has settings besides conversations, and the variable that makes the agent use another. */
  database: z.strictObject({ name: text.regex(/^[^/]+$/, 'must be a file in the folder'), variable: text }).optional(),
});
const commandLine = z.string().refine(namesProgram, 'Name a program, and close every quote.');
/** These names are written into an account's shell start-up files, so they must be plain. */
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'Give the exact name of a variable, such as MY_API_KEY.');
const variables = z.array(variable);
const wildcards = z.array(text.max(200));

const rule = z.strictObject({
  state: z.enum(['starting', 'working', 'waiting']),
  region: z.enum(['title', 'status', 'footer', 'bottom']),
  pattern,
});

export const resumeSchema = z.strictObject({
  /** The arguments that resume a conversation. `{id}` stands for its id. */
  args: z.array(z.string()).min(1),
  /** The arguments that start a conversation with an id that canopy chooses. */
  start: z.array(z.string()).optional(),
  /** Whether `args` go before the agent's other arguments, as a subcommand must. */
  first: z.boolean().optional(),
});

/** What the agent's `--help` says of its arguments. Every `--no-…` option takes no value. */
const options = z.strictObject({
  /** Whether a positional argument is the first prompt. If not, only the options that a resume drops need be listed. */
  positional_prompt: z.boolean().optional(),
  /** Whether `true` or `false` may follow a switch. */
  boolean_values: z.boolean().optional(),
  /** Options and subcommands that choose a conversation. */
  conversation: texts.optional(),
  /** Options that give the first prompt, or go with it. */
  prompt: texts.optional(),
  /** Options and subcommands with which the agent does one job, rather than open a conversation. */
  jobs: texts.optional(),
  /** Options that take no value. */
  switches: texts.optional(),
  /** Options that take one value, even one that begins with a dash. */
  valued: texts.optional(),
  /** Options that take a value if one follows. */
  optional: texts.optional(),
  /** Options that take every value up to the next option. */
  lists: texts.optional(),
});

/** Where the agent gives away which conversation it is in. */
const conversation = z.discriminatedUnion('from', [
  z.strictObject({
    from: z.literal('pid-file'),
    folder: text,
    file: text,
    id: pattern,
    started: pattern.optional(),
    transcript: text.optional(),
  }),
  z.strictObject({
    from: z.literal('open-file'),
    path: pattern,
    ignore: pattern.optional(),
    transcript: text.optional(),
  }),
  z.strictObject({
    from: z.literal('shared-log'),
    path: pattern,
    run: pattern,
    id: pattern,
    ignore: pattern.optional(),
  }),
  z.strictObject({
    from: z.literal('prompt-time'),
    folder: text,
    projects: text.optional(),
    project_file: text.optional(),
    cwd: pattern.optional(),
    pid: pattern.optional(),
    transcript: text,
    id: pattern,
    time: pattern,
  }),
]);

/** Fields of a record, such as `message.role`, with a value for each. */
const fieldValues = z.record(text, z.union([z.string(), z.number(), z.boolean()]));

/** Where the agent records each request's model and tokens. Without `list` or `query`, each line is a record. */
const usage = z
  .strictObject({
    folder: text,
    file: text,
    /** A variable that names another file in place of that one. */
    file_variable: text.optional(),
    /** For a file that is one JSON value: the field that lists the records, oldest first. */
    list: z.string().optional(),
    /** For an SQLite database: selects the records of the conversation `?` as JSON, newest first. */
    query: text.optional(),
    /** A record that has another value in one of these fields is passed over. */
    only: fieldValues.optional(),
    /** A record with these values says that the context was compacted, so earlier counts no longer hold. */
    reset: fieldValues.optional(),
    model: text.optional(),
    /** The fields whose sum is the request's input. */
    tokens: texts.optional(),
    window: text.optional(),
  })
  .refine(
    ({ file, query }) => (query === undefined ? /\{(short_)?id\}/.test(file) : query.includes('?')),
    'Put {id} in the file, or ? in the query, so that no other conversation is read.',
  );

export const agentConfigSchema = z
  .strictObject({
    title: text,
    command: z.union([commandLine, z.array(z.string()).refine((words) => words[0], 'Name a program.')]),
    process_names: texts,
    newline: text,
    enter_delay_ms: z.number().int().min(0).max(10_000),
    ready_on_paste_mode: z.boolean(),
    prompt: pattern,
    placeholder: pattern,
    dialog_start: pattern,
    rules: z.array(rule),
    replace_rules: z.boolean(),
    credentials: variables,
    credentials_when: z.record(variable, variables),
    env: z.record(variable, text),
    pane_env: z.record(variable, z.string()),
    pass_env: wildcards,
    settings_files: texts,
    settings_rules: z.array(z.strictObject({ pattern, credentials: variables.optional() })),
    keychain_variables: z.record(variable, text),
    provider_variables: wildcards,
    session_variables: variables,
    state_variables: variables,
    private_state: texts,
    state: texts,
    sandbox_state: z.array(sandboxState),
    home_file: z.strictObject({ name: text, variable }),
    resume: resumeSchema,
    options,
    conversation,
    usage,
  })
  .partial();

export type AgentConfig = z.infer<typeof agentConfigSchema>;
export type RuleConfig = z.infer<typeof rule>;
export type Resume = z.infer<typeof resumeSchema>;
export type Options = z.infer<typeof options>;
export type ConversationSource = z.infer<typeof conversation>;
export type UsageSource = z.infer<typeof usage>;
