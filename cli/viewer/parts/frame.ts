import { html } from 'hono/html';
import { type Content, type Markup, shorten, tabs } from './markup.ts';

export interface Screen {
  title: string;
  body: Content;
  status?: 400 | 404 | 500 | 503;
}

const SECTIONS = {
  '/': 'Overview',
  '/documents': 'Documents',
  '/templates': 'Templates',
  '/tables': 'Tables',
  '/discovery': 'Discovery',
  '/sql': 'SQL',
};

export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path fill="#2b6cd9" d="M5 2h14a3 3 0 0 1 3 3v9l-8 8H5a3 3 0 0 1-3-3V5a3 3 0 0 1 3-3z"/><path fill="#a9c7f7" d="M22 14l-8 8v-6a2 2 0 0 1 2-2z"/><path stroke="#fff" stroke-width="2" stroke-linecap="round" d="M7 7h10M7 11h6"/></svg>`;

export function frame(folderName: string, path: string, { title, body }: Screen): Markup {
  const section = `/${path.split('/')[1]}`;
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${shorten(title, 100)} · ${folderName} · Sitefold</title>
  <link rel="icon" href="/_/icon.svg">
  <link rel="stylesheet" href="/_/viewer.css">
  <script type="module" src="/_/viewer.js"></script>
</head>
<body>
  <a class="skip" href="#content">Skip to the content</a>
  <header>
    <p class="brand"><img src="/_/icon.svg" alt="" width="22" height="22"><b>Sitefold</b><span>${folderName}</span></p>
    ${tabs(
      'Sections',
      Object.entries(SECTIONS).map(([href, name]) => [href, name, href === section]),
    )}
  </header>
  <main id="content">${body}</main>
</body>
</html>`;
}
