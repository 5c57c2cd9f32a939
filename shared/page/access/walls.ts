/** Pages that ask for a login or for consent, and say nothing else. */
import { isTag, isText } from 'domhandler';
import {
  type AnyNode,
  breaksWords,
  type Document,
  type Element,
  foldSpace,
  isUnread,
  walk,
} from '../dom/dom.ts';
import { shortText } from '../forms/form-markup.ts';
import { loginFormOf } from './login-form.ts';
import { folded, LOG_IN } from './words.ts';

export interface Wall {
  kind: 'login' | 'consent';
  /** What it says, which is the same on every URL that it stands in for. */
  notice: string;
  /** Its title, its heading or a sentence says what it is. Otherwise it only has nothing but its form. */
  isExplicit: boolean;
}

/** What a page shows outside its header, footer, sidebars and navigation. */
interface Content {
  lines: { text: string; block: AnyNode }[];
  /** The parts of the title, and the top headings. */
  headings: string[];
  /** Characters outside links and forms. */
  prose: number;
  buttons: Element[];
  forms: Element[];
  hasMedia: boolean;
}

const MOST_CONSENT_PROSE = 4000;
const MOST_LOGIN_PROSE = 1000;
/** A demand with more than this around it ends a teaser, which is content. */
const MOST_DEMAND_PROSE = 250;
const FEW_CHARACTERS = 120;

const FRAME = new Set(['header', 'footer', 'nav', 'aside']);
const MEDIA = new Set(['img', 'video', 'audio', 'canvas', 'embed', 'object']);
const FRAME_NAME = /^(navigation|banner|contentinfo|complementary)$|(^|[\s_-])(sidebar|footer|navbar)$/i;
const DENIAL =
  /^((log|sign)[ -]?in|authentication|authori[sz]ation) (is )?(required|needed)|^(please )?(log|sign)[ -]?in( to .{1,40}| or .{1,20})?$|^(member|user|customer|account|staff) log[ -]?in$|^(access|permission) denied$|^(members|subscribers) only$|^unauthori[sz]ed$|^session (has )?expired$|^(anmeldung erforderlich|zugriff verweigert|zugang verweigert|connexion (nécessaire|requise)|accès refusé|acceso denegado|доступ запрещ[её]н|ログインが必要です|需要登录)$/i;
const DEMAND =
  /(log(ged)?|sign(ed)?)[ -]?(in|on)\b.{0,30} to (continue|proceed|(view|see|read|access) (this|that|the|these|other|our) (page|content|article|site|forum|topic|wiki|area|post|document))|(your )?session has (expired|timed out)|this (content|page|post) is (password.protected|(only )?(available )?(for|to) (logged.in|registered|members))|bitte (melden? (sie sich|dich) an|anmelden)|(musst dich|müssen (sich anmelden|angemeldet sein))|(devez (vous connecter|être connecté)|veuillez vous connecter)|(debes?|necesitas?) iniciar sesión|ログイン(が必要|してください)|请先?登录|необходимо (войти|авторизоваться)/i;
const CONSENT_HEADING =
  /consent|cookie|before you (continue|read|go|proceed)|privacy (choices|settings|preferences)|(value|respect) your privacy|your privacy|bevor (sie|du)|zustimmung|einwilligung|avant de continuer|consentement|antes de continuar|consentimiento|prima di continuare|toestemming/i;
const CONSENT_WORDING =
  /cookie|consent|tracking|personal data|einwilligung|куки|クッキー|쿠키|çerez|eväste|ciasteczk/i;
const ACCEPT =
  /^(yes,? |i |j['’]|ich |alles? |tout )?(accept|agree|allow|consent|akzeptier|zustimmen|stimme zu|einverstanden|acept|aceit|accett|akkoord|godkänn|godta|hyväksy|akceptuj|zgadzam|souhlas|принять|соглас|kabul)|同意|接受|동의/i;

export function wallOf(dom: Document): Wall | undefined {
  const content = contentOf(dom);
  if (content.prose > MOST_CONSENT_PROSE) return undefined;
  for (const line of content.lines) line.text = foldSpace(line.text);
  return loginWall(dom, content) ?? consentWall(content);
}

export function isConsentUrl(url: string): boolean {
  return /consent|cookie-?wall|gdpr|privacy-?(gate|wall)|zustimmung/i.test(url.split('?', 1)[0] ?? '');
}

function loginWall(dom: Document, content: Content): Wall | undefined {
  const { lines, headings, prose, forms } = content;
  if (prose > MOST_LOGIN_PROSE) return undefined;
  const heading = headings.find((text) => DENIAL.test(text) || LOG_IN.has(folded(text)));
  const demand = lines.find(({ text }) => text.length < 300 && DEMAND.test(text))?.text;
  if (demand && prose <= (heading ? 2 : 1) * MOST_DEMAND_PROSE) {
    // Beside a form or under such a heading it is the page's own. Elsewhere the rest of the text has to repeat too.
    return {
      kind: 'login',
      notice: heading ? `${heading}\n${demand}` : textOutside(content),
      isExplicit: true,
    };
  }
  const form = forms.length > 0 ? loginFormOf(dom)?.element : undefined;
  if (!form || !forms.includes(form)) return undefined;
  if (heading) return { kind: 'login', notice: heading, isExplicit: true };
  const notice = textOutside(content, form);
  return notice.length <= FEW_CHARACTERS ? { kind: 'login', notice, isExplicit: false } : undefined;
}

/** A banner lies over a page that has content of its own. A wall has none. */
function consentWall(content: Content): Wall | undefined {
  const { lines, headings, buttons, hasMedia } = content;
  const request = lines.find(({ text }) => text.length > 30 && CONSENT_WORDING.test(text));
  const button =
    request &&
    buttons.find((element) =>
      ACCEPT.test(
        element.attribs.value && element.name === 'input' ? element.attribs.value : shortText(element),
      ),
    );
  if (!request || !button) return undefined;
  const box = ancestry(button).find((node) => ancestry(request.block).includes(node));
  const outside = textOutside(content, box);
  const isNamed = headings.some((text) => text.length < 80 && CONSENT_HEADING.test(text));
  const isWhole = !box || !isTag(box) || /^(body|html|main|article)$/.test(box.name);
  if (isNamed && outside.length <= FEW_CHARACTERS) {
    return { kind: 'consent', notice: `${request.text}\n${outside}`, isExplicit: true };
  }
  if (outside !== '' || hasMedia) return undefined;
  return { kind: 'consent', notice: isWhole ? textOutside(content) : request.text, isExplicit: false };
}

function ancestry(start: AnyNode): AnyNode[] {
  const nodes = [];
  for (let node: AnyNode | null = start; node; node = node.parent) nodes.push(node);
  return nodes;
}

function textOutside({ lines }: Content, box?: AnyNode): string {
  const inside = new Set<AnyNode>();
  if (box) walk(box, (node) => inside.add(node));
  return lines.flatMap(({ text, block }) => (inside.has(block) ? [] : text)).join('\n');
}

/** Or hidden, as the form is that forums keep on every page for password managers. */
function isFrame({ name, attribs }: Element): boolean {
  if (name === 'body' || name === 'html') return false;
  const { role = attribs.id, hidden, style } = attribs;
  return (
    FRAME.has(name) ||
    (role !== undefined && FRAME_NAME.test(role)) ||
    hidden !== undefined ||
    (style !== undefined && /display\s*:\s*none/i.test(style))
  );
}

function contentOf(dom: Document): Content {
  const content: Content = { lines: [], headings: [], prose: 0, buttons: [], forms: [], hasMedia: false };
  let line: Content['lines'][number] | undefined;
  let quiet: AnyNode | undefined;
  const readText = (text: string, block: AnyNode): void => {
    if (!line && text.trim() === '') return;
    line ??= { text: '', block };
    if (line.text === '') content.lines.push(line);
    line.text += text;
    if (!quiet) content.prose += text.trim().length;
  };
  const enter = (node: AnyNode): boolean => {
    if (content.prose > MOST_CONSENT_PROSE) return false;
    if (isText(node)) readText(node.data, node.parent ?? dom);
    if (!isTag(node)) return true;
    if (isUnread(node) || isFrame(node) || !noteElement(content, node)) return false;
    if (node.name === 'a' || node.name === 'form') quiet ??= node;
    if (breaksWords(node)) line = undefined;
    return true;
  };
  walk(dom, enter, (node) => {
    if (node === quiet) quiet = undefined;
    if (isTag(node) && breaksWords(node)) line = undefined;
  });
  return content;
}

/** Says whether the element's text is part of what the page shows. */
function noteElement(content: Content, element: Element): boolean {
  const { name } = element;
  if (name === 'title') content.headings.push(...titleParts(shortText(element)));
  else if (name === 'h1') content.headings.push(shortText(element));
  else if (name === 'form') content.forms.push(element);
  else if (name === 'button' || name === 'input' || name === 'a') content.buttons.push(element);
  content.hasMedia ||= MEDIA.has(name);
  return name !== 'title' && name !== 'svg' && name !== 'select';
}

/** A title's parts, as in "Not found | Example". */
export function titleParts(title: string): string[] {
  return title.length > 200 ? [] : title.split(/\s[-–—·•»‹]\s|::|[|｜]/).map((part) => part.trim());
}
