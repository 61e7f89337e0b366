import { pick } from '../../../widgets/picker.ts';
import type { Desk } from '../desk.ts';

export async function findFile(desk: Desk, worktree: string, fullScreen: boolean): Promise<void> {
  const { files, truncated } = await desk.app.host.request('file.list', { worktree });
  const items = files.map((path) => ({ label: path, choose: () => desk.openFile(worktree, path, { fullScreen }) }));
  pick(desk.app, { title: `Open a file${truncated ? ` (of the first ${files.length})` : ''}`, items });
}
