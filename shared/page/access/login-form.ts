import { type Document, type Element, mayHold } from '../dom/dom.ts';
import { type Control, type FormMarkup, readFormMarkup } from '../forms/form-markup.ts';

export interface LoginForm {
  element: Element;
  /** Absent where a password alone opens the page. */
  username?: Element;
  password: Element;
}

const TYPED = new Set(['text', 'email', 'tel', 'number']);
const MOST_TYPED_FIELDS = 3;
const USERNAME = /user|login|mail|account|^(log|u|name)$/i;

/** The form that asks for an existing password. One that registers or sets a password is none. */
export function loginFormOf(dom: Document): LoginForm | undefined {
  if (!mayHold(dom, 'form')) return undefined;
  const forms = readFormMarkup(dom).filter(isLoginForm);
  // A page may offer a short registration form beside it.
  const { element, controls = [] } = forms.find((form) => !registers(form)) ?? forms[0] ?? {};
  const at = controls.findIndex(({ type }) => type === 'password');
  const password = controls[at]?.element;
  if (!element || !password) return undefined;
  const before = controls.slice(0, at).filter(({ type }) => TYPED.has(type));
  return { element, password, username: (before.findLast(asksForName) ?? before.at(-1))?.element };
}

function isLoginForm({ controls }: FormMarkup): boolean {
  const passwords = controls.filter(({ type }) => type === 'password');
  return (
    passwords.length === 1 &&
    passwords[0]?.element.attribs.autocomplete !== 'new-password' &&
    controls.filter(({ type }) => TYPED.has(type)).length <= MOST_TYPED_FIELDS
  );
}

function registers({ element: { attribs } }: FormMarkup): boolean {
  return /regist|sign.?up|join/i.test(`${attribs.action} ${attribs.id} ${attribs.class}`);
}

function asksForName({ element: { attribs } }: Control): boolean {
  return attribs.autocomplete === 'username' || USERNAME.test(attribs.name ?? '');
}
