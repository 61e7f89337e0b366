import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Environment } from '../../panes/environment.ts';
import { paths } from '../../store/paths.ts';
import { StoredFile } from '../../store/stored-file.ts';
import type { Host } from '../host.ts';
import type { Pane } from '../panes/pane.ts';
import { Project } from './project.ts';
import { projectFormat, type SavedProject } from './saved-project.ts';

const folderFor = (root: string): string =>
  `${basename(root)
    .replace(/[^\w-]/g, '_')
    .slice(0, 40)}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`;

/** Every project that the host knows. */
export class Projects {
  private readonly byRoot = new Map<string, Project>();
  private readonly files = new Map<string, StoredFile<SavedProject>>();
  private lastPaneNumber = 0;

  constructor(private readonly host: Host) {}

  [Symbol.iterator](): Iterator<Project> {
    return this.byRoot.values();
  }

  panes(): Pane[] {
    return [...this].flatMap((project) => project.panes);
  }

  newPaneId(): string {
    return `%${++this.lastPaneNumber}`;
  }

  async load(): Promise<void> {
    for (const folder of await readdir(paths.projects).catch(() => [])) {
      const saved = await this.fileIn(folder).load();
      if (saved && folderFor(saved.root) === folder) this.add(saved);
    }
  }

  /** The project that holds a directory. */
  async holding(cwd: string, env: Environment): Promise<Project> {
    const found = await this.host.worker.run('findProject', { cwd, env });
    const project = this.byRoot.get(found.root) ?? this.add({ ...found, worktrees: [] });
    project.isRepository = found.isRepository;
    project.env = env;
    return project;
  }

  private add(saved: SavedProject): Project {
    const project = new Project(this.host, this.fileIn(folderFor(saved.root)), saved);
    this.byRoot.set(saved.root, project);
    this.host.emit('projectOpened', project);
    return project;
  }

  private fileIn(folder: string): StoredFile<SavedProject> {
    const path = join(paths.projects, folder, 'project.json');
    const file = this.files.get(path) ?? new StoredFile(path, projectFormat, (text) => this.host.warn(text));
    this.files.set(path, file);
    return file;
  }
}
