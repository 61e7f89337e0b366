import type { Host } from '../host.ts';
import type { Client } from '../socket/client.ts';
import { projectSummaries } from './build-view.ts';

/** Changes that come together are sent together. */
const GATHER_MS = 100;

/** Tells a client that shows another machine what has changed in this one's projects. It is sent no screens. */
export class Follower {
  private sentProjects = '';
  /** What the client has of each pane, as JSON. */
  private sentPanes = new Map<string, string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Host,
    private readonly client: Client,
  ) {
    this.send();
  }

  refresh(): void {
    this.timer ??= setTimeout(() => this.send(), GATHER_MS);
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private send(): void {
    this.timer = undefined;
    const summaries = projectSummaries(this.host);
    const projects = summaries.map((project) => ({ ...project, members: project.members.map(({ id }) => id) }));
    const members = summaries.flatMap((project) => project.members);
    const [projectsText, paneTexts] = [
      JSON.stringify(projects),
      new Map(members.map((pane) => [pane.id, JSON.stringify(pane)])),
    ];
    const panes = members.filter(({ id }) => paneTexts.get(id) !== this.sentPanes.get(id));
    const projectsChanged = projectsText !== this.sentProjects;
    if (!projectsChanged && panes.length === 0) return;
    if (!this.client.send('summaries', { ...(projectsChanged && { projects }), panes })) return this.refresh();
    this.sentProjects = projectsText;
    this.sentPanes = paneTexts;
  }
}
