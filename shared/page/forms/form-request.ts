import { randomUUID } from 'node:crypto';
import { labelToName } from '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { isTag } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { type AnyNode, baseUrl, type Document, type Element } from '../dom/dom.ts';
import { withEncodedQuery } from '../dom/encoded-query.ts';
import { textOf } from '../inline/text-of.ts';
import { BUTTON_TYPES, type Control, readFormMarkup } from './form-markup.ts';

export const FORM_TYPE = 'application/x-www-form-urlencoded';

/** The form cannot be sent with these fields, however often it is tried. */
export class FormError extends Error {
  override readonly name: string = 'FormError';
}

export interface FormPage {
  dom: Document;
  url: string;
  charset: string;
}

/** Texts to type or choices to make, by the field's name. A boolean ticks or clears a box, and null leaves it. */
export type FormFields = Record<string, string | string[] | boolean | null>;

export interface FormRequest {
  url: string;
  method?: 'POST';
  headers: Record<string, string>;
  body?: Uint8Array;
}

type Entry = [name: string, value: string, isFile?: boolean];

/** The standard's application/x-www-form-urlencoded percent-encode set, beyond controls and non-ASCII. */
const FORM_ESCAPES = ' !"#$%&\'()+,/:;<=>?@[\\]^`{|}~';

/**
 * The request that a browser would send, after the HTML standard's "constructing the entry list".
 * `node` is the form, one of its controls, or something around it.
 */
export function formRequest(
  page: FormPage,
  node: AnyNode,
  fields: FormFields,
  button?: AnyNode,
): FormRequest {
  const forms = readFormMarkup(page.dom);
  const form =
    forms.find(
      ({ element, controls }) => element === node || controls.some((each) => each.element === node),
    ) ?? forms.find(({ element }) => ancestorsOf(element).includes(node));
  if (!form) throw new FormError('the element is no form, and is in none');
  const controls = form.controls.filter(({ element }) => !isDisabled(element));
  const buttons = controls.filter(({ type }) => type === 'submit' || type === 'image');
  const pressed = buttons.find(({ element }) => element === (button ?? node));
  if (button && !pressed) throw new FormError('the button is no enabled submit button of the form');
  const submitter = pressed ?? buttons.find(({ element }) => isGiven(element, fields)) ?? buttons[0];

  const setting = (name: string): string =>
    submitter?.element.attribs[`form${name}`] ?? form.element.attribs[name] ?? '';
  const charset = charsetOf(form.element, page);
  const entries = entriesOf(controls, submitter, fields, charset);
  const action = withEncodedQuery(setting('action').trim(), page.charset);
  const url = action ? URL.parse(action, baseUrl(page.dom, page.url)) : URL.parse(page.url);
  if (!url) throw new FormError("the form's action is no URL");
  const from = new URL(page.url);
  const headers = { referer: url.origin === from.origin ? from.href : `${from.origin}/` };
  if (setting('method').trim().toLowerCase() !== 'post') {
    url.search = `?${urlEncoded(entries, charset)}`;
    return { url: url.href, headers };
  }
  const [type, body] = encodedBody(entries, setting('enctype').trim().toLowerCase(), charset);
  return {
    url: url.href,
    method: 'POST',
    headers: { ...headers, origin: from.origin, 'content-type': type },
    body,
  };
}

function isGiven({ attribs }: Element, fields: FormFields): boolean {
  return attribs.name !== undefined && fields[attribs.name] === attribs.value;
}

function ancestorsOf(element: Element): AnyNode[] {
  const ancestors: AnyNode[] = [];
  for (let node = element.parent; node; node = node.parent) ancestors.push(node);
  return ancestors;
}

function isDisabled(element: Element): boolean {
  const disables = (node: AnyNode): boolean =>
    isTag(node) && ['fieldset', 'optgroup'].includes(node.name) && 'disabled' in node.attribs;
  return 'disabled' in element.attribs || ancestorsOf(element).some(disables);
}

export function charsetOf(form: Element, page: FormPage): string {
  const labels = form.attribs['accept-charset']?.split(/[\s,]+/) ?? [];
  const charset = labels.map((label) => labelToName(label)).find(Boolean) ?? page.charset;
  return /^(utf-16|replacement)/i.test(charset) ? 'UTF-8' : charset;
}

function entriesOf(
  controls: Control[],
  submitter: Control | undefined,
  fields: FormFields,
  charset: string,
): Entry[] {
  const byName = Map.groupBy(controls, ({ element }) => element.attribs.name ?? '');
  const given = new Map<Control, string[]>();
  for (const [name, value] of Object.entries(fields)) {
    const group = byName.get(name);
    if (!group) {
      const names = [...byName.keys()].filter(Boolean).join(', ');
      throw new FormError(`the form has no enabled field ${name}; it has: ${names}`);
    }
    if (value !== null) for (const [control, values] of fill(group, name, value)) given.set(control, values);
  }
  return controls.flatMap((control): Entry[] => {
    const { name = '', value } = control.element.attribs;
    if (BUTTON_TYPES.has(control.type)) {
      if (control !== submitter) return [];
      if (control.type === 'image') return ['x', 'y'].map((axis) => [name ? `${name}.${axis}` : axis, '0']);
      return name ? [[name, value ?? (control.element.name === 'input' ? 'Submit' : '')]] : [];
    }
    if (!name) return [];
    if (control.type === 'file') return [[name, '', true]];
    if (control.type === 'hidden' && name.toLowerCase() === '_charset_') return [[name, charset]];
    const values = given.get(control) ?? presetValues(control, byName.get(name) ?? []);
    return values.map((text) => [name, text]);
  });
}

const isToggle = ({ type }: Control): boolean => type === 'checkbox' || type === 'radio';
const toggleValue = ({ element }: Control): string => element.attribs.value ?? 'on';
const optionValue = (option: Element): string => option.attribs.value ?? textOf(option);

function optionsOf({ element }: Control): Element[] {
  return findAll(({ name }) => name === 'option', element.children);
}

/** A choice is named by its value or its label. True and false tick and clear a box. */
function fill(group: Control[], name: string, value: string | string[] | boolean): [Control, string[]][] {
  const wanted = [value].flat().map(String);
  const choose = (choices: [value: string, label: string][]): string[] =>
    wanted.map((text) => {
      const choice = choices.find(([each]) => each === text) ?? choices.find(([, label]) => label === text);
      if (choice) return choice[0];
      const offered = choices.slice(0, 20).map(([each]) => JSON.stringify(each));
      throw new FormError(`${name} offers no ${JSON.stringify(text)}, only ${offered.join(', ')}`);
    });
  const toggles = group.filter(isToggle);
  if (toggles.length > 0) {
    const choices = toggles.map((toggle): [string, string] => [toggleValue(toggle), toggle.label]);
    const chosen =
      typeof value === 'boolean' ? choices.slice(0, Number(value)).map(([each]) => each) : choose(choices);
    return toggles.map((toggle) => [
      toggle,
      chosen.includes(toggleValue(toggle)) ? [toggleValue(toggle)] : [],
    ]);
  }
  const shown = group.filter(({ type }) => type !== 'hidden' && !BUTTON_TYPES.has(type));
  const filled = (shown.length > 0 ? shown : group).slice(0, Math.max(wanted.length, 1));
  return filled.map((control, index) => {
    if (control.type !== 'select') return [control, wanted.slice(index, index + 1)];
    return [control, choose(optionsOf(control).map((option) => [optionValue(option), textOf(option)]))];
  });
}

function presetValues(control: Control, group: Control[]): string[] {
  const { element, type } = control;
  if (type === 'textarea') return [textContent(element)];
  if (isToggle(control)) {
    const lastRadio = group.findLast((each) => each.type === 'radio' && 'checked' in each.element.attribs);
    return (type === 'radio' ? control === lastRadio : 'checked' in element.attribs)
      ? [toggleValue(control)]
      : [];
  }
  if (type !== 'select') return [element.attribs.value ?? ''];
  const options = optionsOf(control);
  const selected = options.filter(({ attribs }) => 'selected' in attribs);
  const fallback =
    Number(element.attribs.size) > 1 ? [] : options.filter((option) => !isDisabled(option)).slice(0, 1);
  const chosen =
    'multiple' in element.attribs ? selected : selected.length > 0 ? selected.slice(-1) : fallback;
  return chosen.filter((option) => !isDisabled(option)).map(optionValue);
}

function withCrLf(text: string): string {
  return text.toWellFormed().replace(/\r\n?|\n/g, '\r\n');
}

export function formEncoded(text: string, charset: string): string {
  return percentEncodeAfterEncoding(charset, withCrLf(text), FORM_ESCAPES, true);
}

function urlEncoded(entries: Entry[], charset: string): string {
  return entries
    .map(([name, value]) => `${formEncoded(name, charset)}=${formEncoded(value, charset)}`)
    .join('&');
}

function bytesOf(text: string, charset: string): Uint8Array {
  const escaped = percentEncodeAfterEncoding(charset, withCrLf(text), '%');
  const latin1 = escaped.replace(/%(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(latin1, 'latin1');
}

function encodedBody(entries: Entry[], type: string, charset: string): [type: string, body: Uint8Array] {
  if (type === 'text/plain') {
    return [type, bytesOf(entries.map(([name, value]) => `${name}=${value}\n`).join(''), charset)];
  }
  if (type !== 'multipart/form-data') return [FORM_TYPE, Buffer.from(urlEncoded(entries, charset))];
  const boundary = `----${randomUUID()}`;
  const parts = entries.map(([name, value, isFile]) => {
    const file = isFile ? '; filename=""\nContent-Type: application/octet-stream' : '';
    const quoted = name.replace(/["\r\n]/g, encodeURIComponent);
    return `--${boundary}\nContent-Disposition: form-data; name="${quoted}"${file}\n\n${value}\n`;
  });
  return [`${type}; boundary=${boundary}`, bytesOf(`${parts.join('')}--${boundary}--\n`, charset)];
}
