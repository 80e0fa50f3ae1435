import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../engine/call.js';
import { packageRoot } from '../system/package.js';

export interface Content {
  type: string;
  body: string;
}

/** The page's files by path. They are read once, so no request ever names a file on disk. */
export function loadAssets(token: string, { via }: Caller): Map<string, Content> {
  const read = (name: string): string => readFileSync(join(packageRoot(), 'dist', 'page', name), 'utf8');
  const page = read('index.html').replaceAll('%TOKEN%', token).replace('%VIA%', via);
  return new Map([
    ['/', { type: 'text/html', body: page }],
    ['/main.js', { type: 'text/javascript', body: read('main.js') }],
    ['/colours.js', { type: 'text/javascript', body: read('colours.js') }],
    ['/main.css', { type: 'text/css', body: read('main.css') }],
    ['/icon.svg', { type: 'image/svg+xml', body: read('icon.svg') }],
  ]);
}
