/** Whether a response is the page that was asked for, or something in its way. */
import { hash } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import { isLoginUrl, isLogoutUrl, type LinkLook } from '../../page/access/action-links.ts';
import { type Wall, wallOf } from '../../page/access/walls.ts';
import type { Document } from '../../page/dom/dom.ts';
import type { Link } from '../../page/metadata/links.ts';
import { isBlockPage, looksMissing } from '../../page/metadata/verdicts.ts';
import { awaitsScripts, isEmptyShell } from '../../templates/script-need.ts';
import type { Exchange } from '../../web/http/exchange.ts';

export interface AccessFacts {
  blocked: boolean;
  /** It says that it is missing, or has a title that may mean so. */
  missing: boolean;
  mayBeMissing?: boolean;
  /** Of a short page's title and text less its own address, which a notice for a missing URL often repeats. */
  noticeDigest?: string;
  wall?: Wall;
  isScripted?: boolean;
  /** Its scripts have run, and it is empty all the same. */
  isEmptyShell?: boolean;
  awaitsScripts?: boolean;
  /** The target of a `<meta>` refresh on a page with little else. */
  refreshesTo?: string;
  /** The links whose look suggests that they do something. */
  looks?: [url: string, look: LinkLook][];
  /** Only where the crawl is logged in. */
  offersLogout?: boolean;
  offersLogin?: boolean;
}

interface ReadPage {
  dom: Document;
  html: string;
  title: string;
  text: string;
  /** Normalized. */
  links: Link[];
}

const MOST_NOTICE_TEXT = 20_000;
/** With the site's menus. A wall that does not say what it is must have little around it. */
const MOST_WALL_TEXT = 10_000;
const MOST_BARE_WALL_TEXT = 1500;
const MOST_REDIRECT_TEXT = 500;

export function accessFacts(
  { exchange, scripted, isLoggedIn }: { exchange: Exchange; scripted?: string; isLoggedIn?: boolean },
  { dom, html, title, text, links }: ReadPage,
): AccessFacts {
  const { url, status, headers } = exchange;
  const missing = looksMissing({ title, text });
  const isShort = text.length <= MOST_NOTICE_TEXT;
  const wall = text.length <= MOST_WALL_TEXT ? wallOf(dom) : undefined;
  const isScripted = scripted !== undefined;
  return {
    blocked: isBlockPage({ status, headers, html, title, text }),
    missing: missing === 'yes',
    mayBeMissing: missing === 'perhaps',
    noticeDigest: isShort ? hash('sha1', withoutAddress(`${title}\n${text}`, url), 'base64url') : undefined,
    wall: wall?.isExplicit || text.length <= MOST_BARE_WALL_TEXT ? wall : undefined,
    isScripted,
    isEmptyShell: isScripted && isEmptyShell(dom),
    awaitsScripts: isScripted && awaitsScripts(dom),
    refreshesTo:
      text.length > MOST_REDIRECT_TEXT ? undefined : links.find(({ type }) => type === 'meta,refresh')?.url,
    looks: looksOf(links),
    offersLogout: isLoggedIn && links.some(({ url, look }) => isLogoutUrl(url, ...(look?.labels ?? []))),
    offersLogin: isLoggedIn && links.some(({ url }) => isLoginUrl(url)),
  };
}

/** "Show" and "Delete" may share a URL and differ in the method, which makes that URL a page. */
function looksOf(links: Link[]): [string, LinkLook][] {
  if (!links.some(({ look }) => look)) return [];
  const plain = new Set(links.flatMap(({ url, look, anchor }) => (look || anchor === '' ? [] : url)));
  return links.flatMap(({ url, look, nofollow }): [string, LinkLook][] =>
    !look || (look.hasOtherMethod && (nofollow || plain.has(url))) ? [] : [[url, look]],
  );
}

function withoutAddress(text: string, url: string): string {
  const path = percentDecode(url.replace(/^.*#!?\/?|^\w+:\/\/[^/]*\//, ''));
  return path === '' ? text : text.replaceAll(path, '');
}
