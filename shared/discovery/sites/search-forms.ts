import { createHash } from 'node:crypto';
import { BUTTON_TYPES } from '../../page/forms/form-markup.ts';
import type { Form, FormField } from '../../page/forms/forms.ts';
import { domainOf } from '../../web/urls.ts';
import type { TopicWords } from '../words/topic-words.ts';

const WEB_ENGINE = /^(google|bing|duckduckgo|yahoo|yandex|baidu)\./;
/** A record's number, a session or a token: these change from page to page of one site. */
const VOLATILE = /;[^/?]*|(?<=[/=])(\d+|(?=[\w-]*\d)[\w-]{20,})(?=[/&]|$)/g;

/** Whether a form searches the site's own data, and does not just hand the words to a web search engine. */
export function searchesSite(form: Form, pageUrl: string): boolean {
  if (form.kind !== 'search') return false;
  const target = domainOf(URL.parse(form.action)?.hostname ?? '');
  return !WEB_ENGINE.test(target) || target === domainOf(new URL(pageUrl).hostname);
}

export function visibleFields({ fields }: Form): FormField[] {
  return fields.filter(({ type }) => type !== 'hidden' && !BUTTON_TYPES.has(type));
}

/**
 * Two forms of a site are the same when they share a key. A form that goes to its own page has a second key,
 * which holds no address, since every page of the site may have one.
 */
export function formKeys(form: Form, pageUrl: string): string[] {
  const fields = visibleFields(form);
  const names = [...new Set(fields.map(({ name, type }) => name || type))].sort();
  const action = URL.parse(form.action);
  const isWeb = action?.protocol.startsWith('http');
  const query = form.method === 'POST' ? (action?.search ?? '') : '';
  const target = action && isWeb ? action.host + (action.pathname + query).replace(VOLATILE, '') : '';
  const keys = [[form.method, target, names]];
  if (action?.pathname === new URL(pageUrl).pathname) {
    keys.push([form.method, names, fields.map(({ label }) => label)]);
  }
  return keys.map((key) => createHash('sha1').update(JSON.stringify(key)).digest('base64url').slice(0, 12));
}

export function formText({ fields }: Form): string {
  return fields
    .filter(({ type }) => type !== 'hidden')
    .flatMap(({ label, options }) => [label, ...options.slice(0, 100)])
    .join('\n');
}

/** How many of the topic's words stand in a form's address, names, labels and options. */
export function topicWordsInForm(form: Form, words: TopicWords): number {
  const names = visibleFields(form).map(({ name }) => name);
  const path = URL.parse(form.action)?.pathname ?? '';
  return Math.max(words.inText(formText(form)), words.inUrl([path, ...names].join(' ')));
}
