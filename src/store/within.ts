/** Whether `path` is `folder` or lies below it. Neither may end in a slash, unless it is the root. */
export const isWithin = (path: string, folder: string): boolean =>
  folder === '/' || `${path}/`.startsWith(`${folder}/`);
