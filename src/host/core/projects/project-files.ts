import { join } from 'node:path';
import { StoredFile } from '../../../store/stored-file.ts';
import { layoutFormat } from './saved-layout.ts';
import { panesFormat } from './saved-panes.ts';
import { projectFormat } from './saved-project.ts';

/** A project is saved in three files, so that damage to one does not lose what the others hold. */
export async function loadProjectFiles(folder: string, warn: (text: string) => void) {
  const files = {
    project: new StoredFile(join(folder, 'project.json'), projectFormat, warn),
    panes: new StoredFile(join(folder, 'panes.json'), panesFormat, warn),
    layout: new StoredFile(join(folder, 'layout.json'), layoutFormat, warn),
  };
  const [project, panes, layout] = await Promise.all([files.project.load(), files.panes.load(), files.layout.load()]);
  return { files, project, panes, layout };
}

export type LoadedProject = Awaited<ReturnType<typeof loadProjectFiles>>;
