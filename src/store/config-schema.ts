import { z } from 'zod';
import { agentConfigSchema, resumeSchema } from '../agents/agent-config.ts';
import { colourFrom, ROLES, THEME_NAMES } from '../terminal/themes.ts';

const colour = z.custom<string | number>(
  (setting) => colourFrom(setting) !== undefined,
  'expected a colour, such as "#88c0d0", "brightblue", 208 or "default"',
);

const keyList = z.union(
  [z.string().transform((key) => [key]), z.array(z.string())],
  'expected a key or a list of keys',
);

const nameList = z.array(z.string().min(1).max(200)).max(200);
const bound = { run: z.string(), help: z.string().optional() };
/** A command line on its own is short for a table with `run`. */
const binding = <Table extends z.ZodType>(table: Table) =>
  z.preprocess((setting) => (typeof setting === 'string' ? { run: setting } : setting), table);
const NO_BINDING = 'expected a command line in quotes, or a table with "run"';

/** Every option, with the help that the docs are generated from. */
export const configSchema = z.strictObject({
  prefix: z.string().default('C-b').describe('The key that comes before every canopy key.'),
  shell: z.string().min(1).optional().describe('The program of shell panes. By default `$SHELL`, as a login shell.'),
  scrollback: z.int().min(0).max(1_000_000).default(10_000).describe('Lines of history kept for each new pane.'),
  mouse: z.boolean().default(true).describe('Whether canopy takes the mouse.'),
  colours: z
    .enum(['auto', 'true', '256', '16', 'none'])
    .default('auto')
    .describe('How many colours the terminal shows: `auto`, `true`, `256`, `16` or `none`.'),
  theme: z
    .enum(THEME_NAMES)
    .default('default')
    .describe('`default`, `catppuccin`, `gruvbox`, `solarized` or `tokyonight`. See [looks](looks.md).'),
  theme_colours: z
    .strictObject(
      Object.fromEntries(Object.entries(ROLES).map(([role, help]) => [role, colour.optional().describe(help)])),
    )
    .optional()
    .describe('Your own colour for any role, such as `accent = "#88c0d0"`. See [looks](looks.md#colours).'),
  first_tab: z.int().min(0).max(9).default(0).describe("The first tab's number, like tmux's `base-index`."),
  show_machine: z.boolean().default(true).describe("Whether the status line shows the name of the panes' machine."),
  sidebar: z
    .strictObject({
      side: z.enum(['left', 'right']).default('left').describe('Where the sidebar is: `left` or `right`.'),
      width: z
        .int()
        .min(20)
        .max(100)
        .optional()
        .describe("The sidebar's columns, from 20 to 100. By default 25 to 34, by the window's width."),
    })
    .prefault({}),
  worktrees: z
    .strictObject({
      directory: z
        .string()
        .min(1)
        .default('../{repo}.worktrees')
        .describe("Where worktrees go, relative to the main checkout. `{repo}` is the checkout's name."),
      branch_prefix: z.string().default('canopy/').describe("What comes before a worktree's name in its branch."),
    })
    .prefault({}),
  fetch: z
    .strictObject({
      background: z
        .boolean()
        .default(true)
        .describe("Whether the bases' upstream branches are fetched unasked. See [remotes](remotes.md)."),
      interval_seconds: z.number().min(1).max(43_200).default(60).describe('The time between such fetches.'),
    })
    .prefault({}),
  notifications: z
    .strictObject({
      states: z
        .array(z.enum(['waiting', 'done', 'exited', 'undelivered', 'pr']))
        .default(['waiting', 'done', 'exited', 'undelivered', 'pr'])
        .describe('What you are notified of: any of `waiting`, `done`, `exited`, `undelivered` and `pr`.'),
      bell: z.boolean().default(true).describe("Whether a notification rings the terminal's bell."),
      desktop: z
        .enum(['auto', 'osc9', 'osc777', 'osc99', 'off'])
        .default('auto')
        .describe('How the terminal is asked for a desktop notification: `auto`, `osc9`, `osc777`, `osc99` or `off`.'),
      command: z
        .string()
        .min(1)
        .optional()
        .describe('A shell command that is run for each notification, attached or not. See [prompts](prompts.md).'),
    })
    .prefault({}),
  pull_requests: z
    .strictObject({
      watch: z
        .boolean()
        .default(true)
        .describe('Whether GitHub is asked in the background for the status of pull requests.'),
    })
    .prefault({}),
  resume: z
    .record(z.string(), resumeSchema)
    .default({})
    .describe(
      'Another spelling of `agents.NAME.resume`, such as `aider.args = ["--restore-chat-history"]`. See [agents](agents.md#resuming).',
    ),
  resources: z
    .strictObject({
      profile: z
        .enum(['auto', 'normal', 'crowded', 'battery', 'low-memory'])
        .default('auto')
        .describe('`auto`, or a profile to keep to: `normal`, `crowded`, `battery` or `low-memory`.'),
      low_memory_percent: z
        .number()
        .min(0)
        .max(100)
        .default(10)
        .describe('Memory is short when less than this share of it is available.'),
      sleep_idle_minutes: z
        .number()
        .min(0)
        .default(0)
        .describe('While memory is short, put to sleep agents that have been idle this long. 0 never does.'),
    })
    .prefault({}),
  pass_env: z
    .array(z.string().min(1).max(200))
    .default([])
    .describe(
      'Credentials that every pane may inherit, such as `["NPM_TOKEN", "AWS_*"]`. See [security](security.md).',
    ),
  agent_rights: z
    .enum(['own', 'read', 'full'])
    .default('own')
    .describe('What an agent may ask of canopy: to read its `own` pane, to `read` any, or everything (`full`).'),
  sandbox: z
    .boolean()
    .default(false)
    .describe('Whether new agents, and whatever starts in a new worktree, run in the sandbox without `--sandbox`.'),
  sandbox_readable: z
    .array(z.string().min(1))
    .default([])
    .describe('More files and folders that every sandbox may read, such as `["~/.npmrc", "~/notes"]`.'),
  sandbox_network: z
    .enum(['open', 'none'])
    .default('open')
    .describe('`open` includes services on localhost. `none` leaves each sandbox only a loopback of its own.'),
  sandbox_nesting: z
    .boolean()
    .default(false)
    .describe(
      "Whether programs in a sandbox may make user namespaces, as Chrome's sandbox and Podman do. It [weakens the sandbox](security.md#sandboxes-inside-the-sandbox).",
    ),
  sandbox_writable: z
    .array(z.string().min(1))
    .default([])
    .describe('More folders that every sandbox may write, such as `["~/.cargo/registry"]`.'),
  max_panes: z.int().min(1).max(2000).default(256).describe('How many panes there may be, over all projects.'),
  keys: z
    .record(z.string(), keyList)
    .default({})
    .describe('An action\'s keys after the prefix, such as `split-right = ["%", "|"]`. See [keys](keys.md).'),
  bind: z
    .record(z.string(), binding(z.strictObject({ ...bound, repeat: z.boolean().optional() }, NO_BINDING)))
    .default({})
    .describe(
      'A command line for a key after the prefix, such as `g = "popup -- lazygit"`. See [bindings](bindings.md).',
    ),
  bind_root: z
    .record(z.string(), binding(z.strictObject({ ...bound, pass_to: nameList.optional() }, NO_BINDING)))
    .default({})
    .describe('A command line for a key with no prefix, such as `"M-h" = "focus --left"`.'),
  agents: z
    .record(z.string(), agentConfigSchema)
    .default({})
    .describe('Your own agents, and changes to the built-in ones. See [agents](agents.md).'),
});

export type Config = z.infer<typeof configSchema>;
