// The sidebar, the inbox, the search and the key that goes to whoever needs the user all work from this one list.
import type { PaneSummary, ProjectSummary } from '../../protocol/view.ts';
import type { Span } from '../widgets/line.tsx';
import type { App } from './app.ts';
import type { KnownMachine } from './known-machine.ts';

const MAX_SUBJECT_LENGTH = 2000;

export interface ListedProject extends ProjectSummary {
  machine: KnownMachine;
  /** Machines may have the same paths, so this tells projects apart. */
  key: string;
  /** Its name, after its machine's if that could be in doubt. */
  label: string;
}

/** Every project that the client knows of: the one on screen, the others of its machine, and then the rest. */
export function projectSummaries({ tui: { current, machines } }: App): ListedProject[] {
  return [current, ...machines.filter((machine) => machine !== current)].flatMap((machine) => {
    const { name, remote, isOnScreen } = machine;
    const prefix = remote || !isOnScreen ? `${name}:` : '';
    return machine.projects.map((project) => ({
      ...project,
      machine,
      key: machine.keyOf(project.root),
      label: prefix + project.name,
    }));
  });
}

/** Those whose state is current, and which the user can go to. */
export const reachableProjects = (app: App): ListedProject[] =>
  projectSummaries(app).filter(({ machine }) => !machine.isUnreachable);

/** What a waiting pane asks about, in one line: the command or the file if that is known, or else its question. */
export function askedAbout({ dialog, question }: PaneSummary): Span | undefined {
  const subject = dialog?.subject?.slice(0, MAX_SUBJECT_LENGTH).trim();
  if (!subject) return question ? { text: question, tone: 'warning', yields: 'truncate-end' } : undefined;
  const text = subject.replace(/\s*\n\s*/g, ' ↵ ') + (dialog?.blind && !subject.endsWith('…') ? '…' : '');
  const isPath = /^\S*\/\S*$/.test(text);
  return { text, tone: 'warning', bold: true, yields: isPath ? 'truncate-start' : 'truncate-end' };
}
