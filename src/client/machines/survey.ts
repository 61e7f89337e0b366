// Finds out whether another machine has what canopy needs.
import { z } from 'zod';
import { UserError } from '../../store/errors.ts';
import { shellQuote } from '../../text/words.ts';
import { complain } from '../complain.ts';
import { GIT_FOR_MERGING, isOlder, OLDEST_GIT, OLDEST_NODE } from '../requirements.ts';
import type { RemoteShell } from '../ssh/shell.ts';

const path = z.string().regex(/^\/\P{Cc}{0,1000}$/u);
const nodeFacts = z.object({
  version: z.string().regex(/^\d[\w.-]{0,40}$/),
  /** As node-pty names its prebuilds, such as `linux-x64`. */
  platform: z.string().regex(/^\w{1,20}-\w{1,20}$/),
  path,
  home: path,
});

export interface Survey {
  node: z.output<typeof nodeFacts>;
  git: string;
}

/** It must run on a Node of any age. A variable carries it, since no way of quoting suits every shell. */
const ASK_NODE =
  '"canopy-node " + JSON.stringify({ version: process.versions.node, platform: process.platform + "-" + process.arch, ' +
  'path: process.execPath, home: require("os").homedir() })';
const QUESTIONS = shellQuote('git --version; node -p "$CANOPY_ASK"');
/** A version manager is set up in the profile, or even in the part of it that only interactive shells read. */
const SHELLS = ['sh -c', '"$SHELL" -l -c', '"$SHELL" -l -i -c'];

function nodeIn(output: string): Survey['node'] | undefined {
  try {
    return nodeFacts.parse(JSON.parse(/canopy-node (\{.*\})/.exec(output)?.[1] ?? ''));
  } catch {
    return undefined;
  }
}

/** Throws, with the remedy, if Node or git is missing or too old. */
export async function survey(shell: RemoteShell, name: string): Promise<Survey> {
  let node: Survey['node'] | undefined;
  let git = '';
  for (const way of SHELLS) {
    const { output } = await shell.run(`export CANOPY_ASK=${shellQuote(ASK_NODE)}; ${way} ${QUESTIONS}`);
    const [foundNode, foundGit = ''] = [nodeIn(output), /git version (\d{1,4}(?:\.\d{1,4}){1,3})/.exec(output)?.[1]];
    if (foundNode && isOlder(node?.version ?? '', foundNode.version)) node = foundNode;
    if (isOlder(git, foundGit)) git = foundGit;
    if (node && !isOlder(node.version, OLDEST_NODE) && !isOlder(git, GIT_FOR_MERGING)) break;
  }
  const lacks = [
    (!node || isOlder(node.version, OLDEST_NODE)) &&
      `${name} has ${node ? `only Node ${node.version}` : 'no Node, even in a login shell'}. Install Node ${OLDEST_NODE} or later there; one in your home will do.`,
    isOlder(git, OLDEST_GIT) &&
      `${name} has ${git ? `only git ${git}` : 'no git'}. Install git ${GIT_FOR_MERGING} or later there.`,
  ].filter(Boolean);
  if (!node || lacks.length > 0) throw new UserError(lacks.join('\n'));
  if (isOlder(git, GIT_FOR_MERGING))
    complain(
      `git ${git} on ${name} cannot forecast conflicts or merge. Install git ${GIT_FOR_MERGING} or later there.`,
    );
  return { node, git };
}
