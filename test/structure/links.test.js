import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith('.md') ? join(folder, name) : []));

const proseOf = (page) => readFileSync(join(ROOT, page), 'utf8').replace(/^ *```.*?^ *```/gms, '');

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#\s`]*)(?:#([^)\s]+))?\)/g), ([, file, anchor]) => ({
    page,
    target: file ? join(dirname(page), file) : page,
    anchor,
  }));

test('every link between the pages leads to a file and a heading that exist', () => {
  const links = [...pagesIn('.'), ...pagesIn('docs')].flatMap(linksOf);
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
});

test('the README links to every page', () => {
  expect(linksOf('README.md').map(({ target }) => target)).toEqual(expect.arrayContaining(pagesIn('docs')));
});
