import { titleParts } from '../access/walls.ts';

/** A notice says little. A page with more text than this is about something, even if that is captchas. */
const MAX_BLOCK_TEXT = 1500;
const MAX_BARE_TEXT = 300;

function anyOf(phrases: string[], wrap: (choice: string) => string = (choice) => choice): RegExp {
  return new RegExp(wrap(`(?:${phrases.join('|')})`), 'iu');
}

const whole = (choice: string): string => `^${choice}[\\s.!…。！?]*$`;

/** "Access denied" is one private page, and "Too many requests" a rate limit: neither is here. */
const BLOCK_TITLE = anyOf(
  [
    'just a moment',
    'one moment,? please',
    'one more step',
    'attention required',
    'access to this page has been denied',
    'access (is )?(temporarily )?blocked',
    'pardon our interruption',
    'request (rejected|blocked|unsuccessful)',
    "(sorry, )?you(['’]ve| have) been blocked",
    'are you (a )?(human|robot)',
    'robot or human',
    "making sure you['’]re not a bot",
    '(checking|verifying) your browser.{0,60}',
    '(bot|robot|human|browser|security) (check|checkpoint|verification|challenge)',
    'verification required',
    'ddos-guard',
    'captcha',
    'しばらくお待ちください',
    'アクセスが(制限|ブロック)されました',
  ],
  whole,
);

/** Words that address the visitor, as only a check does. */
const BLOCK_WORDING = anyOf([
  '(checking|verifying) (if the site connection is secure|your browser)',
  "(verify|verifying|confirm|prove|make sure|making sure) (that )?you(['’]re| are) (a human|human|not a (ro)?bot)",
  'enable javascript and cookies to continue',
  'needs to review the security of your connection',
  'complete the security check to',
  '(unusual|automated|suspicious) (traffic|requests|activity) from your',
  'made us think you were a bot',
  'your (ip( address)?|request|access) (has been|was) (temporarily )?(blocked|banned)',
  'sorry, you have been blocked',
  'incapsula incident id',
  'the requested url was rejected',
  'please enable js and disable any ad blocker',
  'press (&|and) hold to confirm',
  '(人間である|ロボットで(は)?ない)ことを(確認|証明)',
  'ブラウザー?を確認しています',
  'bestätigen sie, dass sie ein mensch sind',
  'vérifiez que vous êtes (un )?humain',
  '请完成(安全|人机)验证',
]);

/** Markup of the checks themselves. The sensor scripts that ordinary pages of the same sites load are not here. */
const CHALLENGE_MARKUP =
  /_cf_chl_opt|cf-browser-verification|id="px-captcha"|(geo|ct)\.captcha-delivery\.com|_Incapsula_Resource\?(CWUDNSAI|SWUDNSAI)|AwsWafIntegration\.(getToken|checkForceRefresh)|id="anubis_challenge"|\/\.well-known\/sgcaptcha\//;

/** Whether a response is a browser check or a refusal of robots, in place of the page asked for. */
export function isBlockPage(page: {
  status: number;
  headers: [string, string][];
  html: string;
  title: string;
  text: string;
}): boolean {
  if (page.headers.some(isChallengeHeader)) return true;
  if (page.text.length > MAX_BLOCK_TEXT) return false;
  const hasWording = BLOCK_WORDING.test(ownWords(page.text));
  const hasMarkup = CHALLENGE_MARKUP.test(page.html);
  const hasTitle = titleParts(page.title).some((part) => BLOCK_TITLE.test(part));
  if (page.status >= 400) return hasWording || hasMarkup || hasTitle;
  // A title alone may be the page's subject, so under one the page must say nothing else.
  const isBare = page.text.length <= MAX_BARE_TEXT && (hasWording || hasMarkup || !hasSentence(page.text));
  const hasForm = /<textarea|type=["']?(password|email)/i.test(page.html);
  const hasLinks = (page.html.match(/<a\s/gi)?.length ?? 0) > 5;
  const signs = [hasWording, hasMarkup, hasTitle, isBare && !hasForm && !hasLinks];
  return signs.filter(Boolean).length >= 2;
}

/** Without what the page quotes or reports, as in: The widget asks you to prove that you are human. */
function ownWords(text: string): string {
  return text
    .replace(/"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」/g, '""')
    .replace(/\b(asks?|tells?|prompts?) (you|users?|visitors?|people) (to|that)\b[^.\n]*/gi, '');
}

function hasSentence(text: string): boolean {
  return text.split('\n').some(isSentence);
}

function isSentence(line: string): boolean {
  return line.length > 60 || line.includes('。');
}

function isChallengeHeader([name, value]: [string, string]): boolean {
  return (
    /^(cf-mitigated|x-amzn-waf-action|x-vercel-mitigated)$/i.test(name) && /challenge|captcha/i.test(value)
  );
}

const NOT_FOUND = [
  '((the|this|that) )?(requested )?((page|file|document|article|product|content|url|object) )?(was |is )?not found',
  "((the|this|that) )?page (can(no|['’])t be found|could(n['’]t| not) be found|does(n['’]t| not) exist|(is )?(unavailable|missing|no longer available))",
  "we (can(no|['’])t|could(n['’]t| not)) find (that|this|the) page",
  'nothing (was )?found',
  'no such page',
  '(お探しの|指定された|ご指定の)?(ページ|ファイル|記事)[がは](見つかりません|みつかりません|存在しません)(でした)?',
  'seite (wurde )?nicht gefunden',
  'page (introuvable|non trouvée)',
  'p[áa]gina (no encontrada|não encontrada|non trovata|niet gevonden)',
  'страница не найдена',
  '(页面|頁面|网页)(不存在|未找到)',
  '找不到(页面|网页|網頁|頁面)',
  '페이지를 찾을 수 없습니다',
].join('|');

const CODE = '(http |error |erreur |fehler )?404( error| エラー)?';
const MISSING_HEADING = anyOf(
  [CODE, `((oops|sorry|error)\\W{1,3})?(${CODE}\\W{1,3})?(${NOT_FOUND})(\\W{1,3}${CODE}\\)?)?`],
  whole,
);

const MISSING_WORDING = anyOf([
  "(page|file|url|article|product) (that )?you(['’]re| are| were|['’]ve| have)? (looking for|requested|asked for|trying to \\w+).{0,20}(not|n['’]t|no longer|moved|removed)",
  "(can(no|['’])t|could(n['’]t| not)|unable to) (seem to )?find (the page|that page|this page|what you)",
  'requested (url|page|file).{0,200}(not (be )?found|does not exist)',
  "(this|that) page (does(n['’]t| not) exist|can(no|['’])t be found|could not be found)",
  '(お探しの|指定された|ご指定の|アクセスしようとした)(ページ|ファイル|記事|URL).{0,40}(見つかりません|見つけることができません|存在しません|削除された)',
]);

/** What a notice says to a visitor who is lost, and what any footer says. */
const ADVICE = /\b(search|home ?page|go back|sorry|rights reserved)\b|©/i;

/**
 * Whether a page that came as a success says that it is missing. An article about missing pages does not.
 * `perhaps`: it has such a title and a few words of its own, as an entry in a list of error messages has too.
 */
export function looksMissing(page: { title: string; text: string }): 'yes' | 'perhaps' | 'no' {
  if (page.text.length > 5000) return 'no';
  const lines = page.text.split('\n').map((line) => line.trim());
  const prose = lines.filter(isSentence).join(' ').length;
  const hasTitle = titleParts(page.title).some((part) => MISSING_HEADING.test(part));
  const hasHeading = lines.some(
    (line) => line.length < 80 && !/^\d+$/.test(line) && MISSING_HEADING.test(line),
  );
  const isBare = page.text.length <= MAX_BARE_TEXT;
  const isNamed = (hasTitle && prose <= 200) || (isBare && hasHeading && lines.length <= 4);
  const isAboutErrors = !hasTitle && /404|not found/i.test(page.title);
  const mostProse = hasTitle ? 800 : isAboutErrors ? 200 : 500;
  const isNotice = hasTitle || hasHeading ? prose <= mostProse : isBare && !isAboutErrors;
  if (isNotice && MISSING_WORDING.test(ownWords(page.text))) return 'yes';
  const explains = lines.some(
    (line) => /\S \S+ \S.*\.$/.test(line) && !MISSING_HEADING.test(line) && !ADVICE.test(line),
  );
  if (isNamed && !isAboutErrors && prose === 0 && !explains) return 'yes';
  return isNamed || (hasHeading && prose <= 200) ? 'perhaps' : 'no';
}
