/** Links that do something when they are followed, told by their look. Pages that are about such things are no actions. */
import { unescape as percentDecode } from 'node:querystring';
import { CHANGE, folded, LEAVE, LOG_IN, LOG_OUT } from './words.ts';

export type Action = 'logs out' | 'changes something';

/** How a link presents itself. */
export interface LinkLook {
  /** Its text, and its `title` or `aria-label`. */
  labels: string[];
  /** It asks "are you sure?", or a script sends it by another method than GET. */
  isGuarded?: boolean;
  hasOtherMethod?: boolean;
}

interface Target {
  /** The path's segments, decoded, the last without its extension. */
  segments: string[];
  parameters: [name: string, value: string][];
  /** A file of a static site, or a page of a manual or a wiki: its name is a subject. */
  isArticle: boolean;
  hasId: boolean;
}

/** As in `wp-login`, `users/sign_out`, `doLogout` and `Special:UserLogout`. */
const ACCOUNT =
  '(?:special|spezial|users?|usuario|benutzer|accounts?|konto|compte|cuenta|customers?|members?|my|profile|auth|oauth|sessions?|sso|saml|cas|secure|security|admin|wp|do|force|index|php|app|web|portal|identity)';
const ACCOUNT_AFFIXES = new RegExp(`^${ACCOUNT}+|(?:${ACCOUNT}|action|page|now|all)$`, 'g');
const ACCOUNT_FOLDER = new RegExp(`^(?:${ACCOUNT}+|login|\\p{L}{0,2})$`, 'u');
const ARTICLE_FOLDER =
  /^(docs?|documentation|man|manual|guides?|reference|ref|wiki|help|kb|faq|learn|tutorials?|blog|tags?|category|glossary|commands?|cli|api)$/i;
const MANUAL_FOLDER = /^(docs|documentation|man|manual|reference)$/i;
/** MediaWiki's pages that are programs. */
const SPECIAL_PAGE = /^(e?sp[eé][cz]i(al|ale|aal)|specjalna|служебная|特別|特殊):/i;
const COMMAND = /^(action|act|do|op|cmd|command|mode|task|func|function|method|event|route|a|sa)$/i;
const PAGE_NAME = /^(title|page|p|view|module|mod|r|go|show|main_page)$/i;
/** Only a request that changes something needs a token against forgery. */
const FORGERY_TOKEN =
  /^(_*(wp)?nonce|_?(csrf|xsrf)\w*|authenticity_token|sectok|sesskey|form_key|my_post_key|logoutkey)$/i;
const ID = /^(\d+|[\da-f-]{16,})$/i;
const DESTROYS =
  /^(delete|destroy|remove|unsubscribe|purge|edit|loeschen|löschen|supprimer|eliminar)(-(all|account|item)|[A-Z_]\w+)?$/;
/** These name pages too, and as commands they need an account. */
const ALSO_A_VIEW = /^(watch|block|lock|follow|like|move|mark|publish|reset|clear)$/i;
const OBJECT_START =
  /^(this|these|all|my|from|selected|ce|cet|cette|mon|ma|du|de|est[ea]|mi|del|quest[oa]|это?т?|из)$/i;
const BACK_OFFICE = /^(wp-admin|admincp|modcp)$/;

/** `isLoggedIn`: more is at stake then, so weaker signs count. */
export function actionOf(url: string, isLoggedIn: boolean, look?: LinkLook): Action | undefined {
  const target = targetOf(url);
  if (logsOut(target, isLoggedIn, look?.labels ?? [])) return 'logs out';
  return look?.isGuarded || changes(target, isLoggedIn, look?.labels ?? []) ? 'changes something' : undefined;
}

/** Whether following the link would end a login. */
export function isLogoutUrl(url: string, ...labels: string[]): boolean {
  return logsOut(targetOf(url), true, labels);
}

export function isLoginUrl(url: string): boolean {
  const { segments, parameters } = targetOf(url);
  const named = parameters.filter(([name]) => COMMAND.test(name) || PAGE_NAME.test(name));
  return [...segments, ...named.map(([, value]) => value)].some((name) => names(LOG_IN, name));
}

/** Whether a label says enough to be worth carrying with its link. */
export function isTellingLabel(label: string): boolean {
  return saysLogOut(label) || saysChange(label) || (label.length < 20 && LEAVE.has(folded(label)));
}

function targetOf(url: string): Target {
  // The route of a scripted application reads like a path.
  const [path = '', query = ''] = url.replace(/^[^/]*\/\/[^/]*|\/?#!?(?=\/)|#!/g, '/').split(/\?(.*)/s);
  const segments = path
    .replace(/;[^/]*/g, '')
    .replace(/\.[a-z]{2,6}$/i, '')
    .split('/')
    .filter(Boolean)
    .map((segment) => percentDecode(segment));
  const parameters = query === '' ? [] : [...new URLSearchParams(query.replaceAll(';', '&'))];
  const hasId =
    segments.some((segment) => ID.test(segment)) ||
    parameters.some(([name, value]) => /id$/i.test(name) && ID.test(value));
  const isFiled = segments.slice(0, -1).some((segment) => ARTICLE_FOLDER.test(segment));
  // In /docs/3/delete the number is a version, and in /blog/3/delete it is a post.
  const followsId =
    segments.slice(-2).some((segment) => ID.test(segment)) &&
    !segments.some((segment) => MANUAL_FOLDER.test(segment));
  const isArticle =
    query === '' &&
    !segments.some((segment) => SPECIAL_PAGE.test(segment)) &&
    (/\.(x?html?|md|txt)$/i.test(path) || (isFiled && !followsId));
  return { segments, parameters, isArticle, hasId };
}

function names(words: ReadonlySet<string>, name: string): boolean {
  if (name.length > 60) return false;
  const word = folded(name.replace(/^.*[:./]/, ''));
  return words.has(word) || words.has(word.replace(ACCOUNT_AFFIXES, ''));
}

function logsOut(
  { segments, parameters, isArticle }: Target,
  isLoggedIn: boolean,
  labels: string[],
): boolean {
  const says = (name: string): boolean => names(LOG_OUT, name) || (isLoggedIn && names(LEAVE, name));
  const isAsked = parameters.some(
    ([name, value]) =>
      says(name) ||
      (says(value) &&
        (COMMAND.test(name) || SPECIAL_PAGE.test(value) || (isLoggedIn && mayBeProgram(name, value)))),
  );
  if (isAsked) return true;
  const at = segments.findIndex((segment) => names(LOG_OUT, segment));
  const isInAccount =
    at >= 0 &&
    (SPECIAL_PAGE.test(segments[at] ?? '') ||
      segments.slice(0, at).every((segment) => ACCOUNT_FOLDER.test(folded(segment))));
  if (isInAccount && (isLoggedIn || !isArticle)) return true;
  if (!isLoggedIn) return false;
  const isLabelled = labels.some(saysLogOut);
  if (isArticle) return isLabelled && !segments.slice(0, -1).some((segment) => ARTICLE_FOLDER.test(segment));
  return (
    at >= 0 || isLabelled || says(segments.at(-1) ?? '') || labels.some((label) => LEAVE.has(folded(label)))
  );
}

/** Without a login, `title=Help:Logout` is taken for the article that it most likely is. */
function mayBeProgram(name: string, value: string): boolean {
  return PAGE_NAME.test(name) || value.includes(':');
}

/** Alone, or with the user's name: "Log out [Ann]", "Sign out of Harbour". */
function saysLogOut(label: string): boolean {
  if (label.length > 60) return false;
  const bare = label.replace(/[([（].*|\s(of|from|as)\s.*|\s@\S+$|^.*[,?]/g, '');
  return LOG_OUT.has(folded(bare)) || LOG_OUT.has(folded(label));
}

/** A verb alone, or with its object: "Delete", "Remove this item". "Remove rust from chains" is a title. */
function saysChange(label: string): boolean {
  if (label.length > 30) return false;
  const [first = '', ...rest] = label.trim().split(/\s+/);
  const hasObject =
    rest.length <= (OBJECT_START.test(rest[0] ?? '') ? 3 : 1) &&
    /^(delete|remove|unsubscribe|supprimer|eliminar|borrar|excluir|elimina|удалить)$/i.test(first);
  return (
    hasObject ||
    CHANGE.has(folded(label)) ||
    (rest.length <= 2 && /(löschen|entfernen|verwijderen)$/i.test(label))
  );
}

/** As in `delete`, `deleteItem` and `delete_post`. */
function isVerb(name: string): boolean {
  return (
    name.length <= 40 && (CHANGE.has(folded(name)) || /^(delete|remove|destroy|unsubscribe)[A-Z_]/.test(name))
  );
}

function changes(target: Target, isLoggedIn: boolean, labels: string[]): boolean {
  const { segments, parameters, isArticle, hasId } = target;
  if (parameters.some(([name, value]) => isOrder(name, value, isLoggedIn))) return true;
  if (isArticle || isDated(segments)) return false;
  const last = segments.findLast((segment) => !ID.test(segment)) ?? '';
  const isInAccount =
    segments.length > 1 && /^(my-?)?(account|cart|basket|profile)$/i.test(segments.at(-2) ?? '');
  if (DESTROYS.test(last) && (hasId || isInAccount)) return true;
  if (segments.at(-2) === 'cart' && /^(add|change|clear)$/.test(last)) return true;
  if (!isLoggedIn) return false;
  if (segments.some((segment) => BACK_OFFICE.test(segment))) return true;
  if (segments.slice(-2).some((segment) => DESTROYS.test(segment))) return true;
  // Most verbs are nouns too, as in /products/lock and /watch?v=1, so they need a record to act on.
  const hasRecord = ID.test(segments.at(-2) ?? '') || parameters.some(([name]) => /id$/i.test(name));
  if (isVerb(last) && (hasRecord || isInAccount)) return true;
  return (hasId || parameters.length > 0) && labels.some(saysChange);
}

function isOrder(name: string, value: string, isLoggedIn: boolean): boolean {
  if (FORGERY_TOKEN.test(name)) return value !== '';
  const command = value.replace(/^.*[./]/, '');
  if (COMMAND.test(name) || name === '_method')
    return isVerb(command) && (isLoggedIn || !ALSO_A_VIEW.test(command));
  if (/^(add[-_]?to[-_]?(cart|basket|wishlist|compare)|delete|remove[-_]item|unsubscribe)$/i.test(name))
    return true;
  return isLoggedIn && isVerb(name);
}

/** A post's address, whose numbers are a date and no record's ID. */
function isDated(segments: string[]): boolean {
  return segments.some(
    (segment, at) => /^(19|20)\d\d$/.test(segment) && /^\d\d$/.test(segments[at + 1] ?? ''),
  );
}
