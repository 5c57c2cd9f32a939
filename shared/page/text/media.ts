/** The images and embedded things of a page, with their real addresses. */
import { isTag } from 'domhandler';
import type { Element } from '../dom/dom.ts';
import { fold } from '../inline/text-line.ts';

export interface MediaSource {
  kind: 'image' | 'embed';
  /** As the page has it. */
  url: string;
  /** An image's `alt`, or an embed's title. */
  label: string;
}

const IMAGES = new Set(['img', 'amp-img']);
/** What a link to each is called when the page gives it no title. */
const EMBEDS = new Map([
  ['iframe', 'Embedded page'],
  ['amp-iframe', 'Embedded page'],
  ['video', 'Video'],
  ['amp-video', 'Video'],
  ['lite-youtube', 'Video'],
  ['amp-youtube', 'Video'],
  ['audio', 'Audio'],
  ['embed', 'Embedded file'],
  ['object', 'Embedded file'],
]);
/** Where lazy loaders and consent tools keep the address until it is wanted. */
const DEFERRED_SOURCE =
  /^(?:data-(?:[\w-]*-)?(?:src|original|lazy|lazyload|echo|actualsrc|url)|data-src-[\w-]+|ess-data|nitro-lazy-src)$/;
const DEFERRED_SET = /^data-(?:[\w-]*-)?srcset$/;
const PLACEHOLDER =
  /(?:^|[/_.-])(?:blank|spacer|placeholder|1x1|lazy(?:[_-]?load)?|loading|loader)\.(?:gif|png|svg)(?:\?|$)|(?:^|\/|[_.-](?=\w+\.gif))(?:transparent|pixel|clear|gr[ae]y)\.(?:gif|png|svg)(?:\?|$)/i;
const ORNAMENT = /(?:^|[\s_-])(?:avatar|gravatar|icon|emoji|smiley|spinner)(?![a-z])/i;
const ICON_FILE = /(?<![a-z])icons?(?![a-z])[^?]{0,200}\.svg/i;
const IMAGE_FILE = /\.(?:svg|png|jpe?g|gif|webp|avif)(?:[?#]|$)/i;
/** In pixels. A counter is no larger than the first, and an icon no larger than the second. */
const SPECK = 3;
const ICON = 32;
const USUAL_WIDTH = '1024';
const MAX_LABEL = 1000;
const FIGURE_DEPTH = 8;

function isAddress(url: string | undefined): url is string {
  return (
    url !== undefined &&
    url.trim() !== '' &&
    !/^\s*(?:data:|about:|javascript:|blob:|#|[{[]|(?:true|false|\d)$)/i.test(url)
  );
}

/** The largest candidate of a `srcset`. An address may itself hold commas. */
function largestOf(srcset: string | undefined): string | undefined {
  let best: string | undefined;
  let bestSize = 0;
  for (const candidate of srcset?.split(/,\s|(?<=\s[\d.]{1,8}[wx]),/) ?? []) {
    const [url, descriptor = '1x'] = candidate.trim().split(/\s+/);
    const size = Number.parseFloat(descriptor);
    if (size > bestSize && isAddress(url)) [best, bestSize] = [url, size];
  }
  return best;
}

function deferred({ attribs }: Element, names: RegExp): string | undefined {
  for (const name in attribs) if (names.test(name) && isAddress(attribs[name])) return attribs[name];
  return undefined;
}

function setOf(element: Element): string | undefined {
  return largestOf(deferred(element, DEFERRED_SET) ?? element.attribs.srcset);
}

function sourcesOf(element: Element | null): Element[] {
  return element?.children.filter((node): node is Element => isTag(node) && node.name === 'source') ?? [];
}

/** Shopify's themes leave the width in an address for their script to fill in. */
function withWidth(url: string, { attribs }: Element): string {
  return url.replace(
    /\{width\}|%7Bwidth%7D/i,
    () => attribs['data-widths']?.match(/\d+/g)?.at(-1) ?? USUAL_WIDTH,
  );
}

function imageAddress(image: Element): string | undefined {
  const { src, 'data-src': lazy } = image.attribs;
  const later = isAddress(lazy) ? lazy : deferred(image, DEFERRED_SOURCE);
  if (later && (later === lazy || IMAGE_FILE.test(later) || !isAddress(src) || PLACEHOLDER.test(src)))
    return withWidth(later, image);
  if (isAddress(src) && !PLACEHOLDER.test(src) && !deferred(image, DEFERRED_SET)) return src;
  const picture = (image.parent as Element).name === 'picture' ? (image.parent as Element) : null;
  return [image, ...sourcesOf(picture)].map(setOf).find(Boolean);
}

function embedAddress(element: Element): string | undefined {
  const { src, data, videoid, 'data-videoid': video = videoid } = element.attribs;
  if (element.name.endsWith('-youtube'))
    return video && `https://www.youtube.com/watch?v=${encodeURIComponent(video)}`;
  const inner = sourcesOf(element).map((source) => source.attribs.src ?? source.attribs['data-src']);
  return [src, data, deferred(element, DEFERRED_SOURCE), ...inner].find(isAddress);
}

function isNoLargerThan({ attribs }: Element, pixels: number): boolean {
  const sizes = [attribs.width, attribs.height].filter((size) => size && !size.includes('%'));
  return sizes.length > 0 && sizes.every((size) => Number.parseFloat(size as string) <= pixels);
}

function labelOf(text: string | undefined): string {
  return fold(text?.slice(0, MAX_LABEL) ?? '')
    .trim()
    .toWellFormed();
}

function imageOf(image: Element): MediaSource | undefined {
  const url = imageAddress(image);
  const { alt, src, class: names = '' } = image.attribs;
  const label = labelOf(alt);
  // A placeholder's size says nothing of the image.
  const isIllustration = label !== '' && /^(?:a|figure|picture)$/.test((image.parent as Element).name);
  const isSmall = url === src && !isIllustration && isNoLargerThan(image, label === '' ? ICON : SPECK);
  return url && !isSmall && !ORNAMENT.test(names) && !ICON_FILE.test(url)
    ? { kind: 'image', url, label }
    : undefined;
}

export function mediaOf(element: Element): MediaSource | undefined {
  const { name, attribs } = element;
  if (IMAGES.has(name)) return imageOf(element);
  const untitled = EMBEDS.get(name);
  const url = untitled && !isNoLargerThan(element, SPECK) && embedAddress(element);
  if (!url) return undefined;
  const title = labelOf(attribs.title ?? attribs['aria-label']);
  return IMAGE_FILE.test(url)
    ? { kind: 'image', url, label: title }
    : { kind: 'embed', url, label: title || untitled };
}

function fileOf(url: string): string | undefined {
  return url.split(/[?#]/)[0]?.split('/').at(-1);
}

/**
 * Whether a source only repeats the one just before it, as the `<embed>` in an `<object>` does. An image in `<noscript>`
 * after a lazy loader's preview has the real address, which the preview then takes.
 */
export function mergeRepeat(last: MediaSource, source: MediaSource, { parent }: Element): boolean {
  if ((parent as Element).name !== 'noscript') return last.url === source.url;
  const before = parent?.prev && !isTag(parent.prev) ? parent.prev.prev : parent?.prev;
  const followsImage = before && isTag(before) && before.name === 'img' && imageOf(before)?.url === last.url;
  if (!followsImage && fileOf(last.url) !== fileOf(source.url)) return false;
  last.url = source.url;
  last.label ||= source.label;
  return true;
}

export function figureAround(
  start: number,
  containers: readonly { tag: string; parent: number }[],
): number | undefined {
  for (let at = start, depth = 0; at > 0 && depth < FIGURE_DEPTH; at = containers[at]?.parent ?? 0, depth++) {
    if (containers[at]?.tag === 'figure') return at;
  }
  return undefined;
}
