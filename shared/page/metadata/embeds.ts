import { isTag } from 'domhandler';
import type { Element } from '../dom/dom.ts';
import { extensionOf, mediaTypeOf } from '../dom/formats.ts';

const EMBEDDING = new Set(['object', 'embed', 'applet', 'video', 'audio', 'bgsound']);

const BY_EXTENSION = new Map(
  Object.entries({
    swf: 'application/x-shockwave-flash',
    dcr: 'application/x-director',
    pdf: 'application/pdf',
    svg: 'image/svg+xml',
    mid: 'audio/midi',
    midi: 'audio/midi',
    mp3: 'audio/mpeg',
    ogg: 'audio/ogg',
    wav: 'audio/wav',
    ram: 'audio/x-pn-realaudio',
    avi: 'video/x-msvideo',
    mov: 'video/quicktime',
    mp4: 'video/mp4',
    mpeg: 'video/mpeg',
    mpg: 'video/mpeg',
    webm: 'video/webm',
    wmv: 'video/x-ms-wmv',
  }),
);

/** The media type of the object that an element embeds. A fallback inside another object is the same object. */
export function embeddedType(element: Element): string | undefined {
  const { name, parent, children } = element;
  if (!EMBEDDING.has(name) || (parent && isTag(parent) && EMBEDDING.has(parent.name))) return undefined;
  if (name === 'applet') return 'application/x-java-applet';
  const stated = [element, ...children.filter(isTag)].map(statedType).find(Boolean);
  return stated ?? (name === 'video' || name === 'audio' ? `${name}/*` : 'application/octet-stream');
}

function statedType({ attribs }: Element): string | undefined {
  const source = attribs.src ?? attribs.data ?? attribs.value ?? '';
  return mediaTypeOf(attribs.type) || BY_EXTENSION.get(extensionOf(`http://host/${source}`) ?? '');
}
