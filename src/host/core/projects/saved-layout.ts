import { z } from 'zod';
import { ClientLayout } from '../../../layout/client-layout.ts';
import { PRESETS } from '../../../layout/presets.ts';
import { paneIdOf, surfacesOf, type Tree } from '../../../layout/tree.ts';
import type { Workspace } from '../../../layout/workspace.ts';

const cells = z.int().min(0).max(2000);

const tree: z.ZodType<Tree> = z.union([
  z.string().regex(/^\w+:/),
  z.object({
    axis: z.enum(['cols', 'rows']),
    parts: z.array(z.object({ tree: z.lazy(() => tree), share: z.number().positive().max(1e9) })).min(2),
  }),
]);

const size = z.object({ cols: cells, rows: cells });

const savedTab = z
  .object({
    name: z.string().nullable(),
    preset: z.enum(PRESETS).nullable(),
    tree,
    chosenIn: size.nullable().optional(),
    shapedScreens: z.array(z.object({ tree, chosenIn: size })).optional(),
  })
  .refine((tab) => {
    const unclaimed = new Set(surfacesOf(tab.tree));
    return (tab.shapedScreens ?? []).flatMap((screen) => surfacesOf(screen.tree)).every((one) => unclaimed.delete(one));
  }, 'a screen holds a tile that is not its own');

const schema = z.object({
  tabs: z.array(savedTab).refine((tabs) => {
    const surfaces = tabs.flatMap((tab) => surfacesOf(tab.tree));
    return new Set(surfaces).size === surfaces.length;
  }, 'a tile appears twice'),
  area: z.object({ x: cells, y: cells, cols: cells, rows: cells }),
  recent: z.array(z.string()),
  zoomed: z.array(z.string()),
});

export type SavedLayout = z.infer<typeof schema>;

export const layoutFormat = { version: 1, schema };

export const savedLayout = ({ tabs, latest }: Workspace): SavedLayout => ({
  tabs: tabs.map(({ name, preset, tree, chosenIn, shapedScreens }) => ({
    name,
    preset,
    tree,
    chosenIn,
    shapedScreens,
  })),
  area: latest.area,
  recent: latest.recent,
  zoomed: tabs.filter((tab) => latest.layOut(tab).alone === 'zoomed').map((tab) => latest.focusIn(tab)),
});

/** Restores the tabs. The saved panes win any disagreement: each gets a tile, and no other pane does. */
export function restoreLayout(workspace: Workspace, saved: SavedLayout | undefined, paneSurfaces: string[]): void {
  if (saved) {
    for (const { tree, chosenIn, shapedScreens = [], ...rest } of saved.tabs) {
      const isAutomatic = rest.preset === 'tiled';
      Object.assign(workspace.addTab(tree), rest, {
        shapedScreens,
        chosenIn: chosenIn ?? (isAutomatic ? null : saved.area),
      });
    }
    workspace.latest = new ClientLayout(workspace.tabs, saved.area, saved.recent, new Set(saved.zoomed));
  }
  for (const surface of workspace.tabs.flatMap((tab) => tab.surfaces))
    if (paneIdOf(surface) !== undefined && !paneSurfaces.includes(surface)) workspace.remove(surface);
  for (const surface of paneSurfaces) if (!workspace.tabOf(surface)) workspace.add(surface, 'auto', workspace.latest);
}
