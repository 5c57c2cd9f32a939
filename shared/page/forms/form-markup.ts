import { isTag, isText } from 'domhandler';
import {
  type AnyNode,
  breaksWords,
  type Document,
  type Element,
  foldSpace,
  isUnread,
  UNFOLDED_SPACE,
  walk,
} from '../dom/dom.ts';

const MAX_LABEL_LENGTH = 200;
const MAX_TEXT_LENGTH = 1500;
/** Labels and buttons can nest, and reading each one whole would be quadratic. */
const MAX_LABEL_NODES = 200;

const CONTROLS = new Set(['input', 'select', 'textarea', 'button']);
const TABLE_PARTS = new Set(['table', 'tbody', 'thead', 'tfoot', 'tr']);
const INPUT_TYPES = new Set(
  `hidden text search tel url email password date month week time datetime-local number range color checkbox radio
  file submit image reset button`.split(/\s+/),
);
export const BUTTON_TYPES: ReadonlySet<string> = new Set(['submit', 'image', 'reset', 'button']);

export interface Control {
  element: Element;
  /** An input's or a button's type, `select` or `textarea`. */
  type: string;
  label: string;
  /** The form's text between this control and the one before it. */
  before: string;
}

/** What a page says about one form. */
export interface FormMarkup {
  element: Element;
  controls: Control[];
  /** The start of the text outside links and controls. */
  text: string;
  linkText: string;
  /** The page's last words before the form, which are often its heading. */
  lead: string;
  /** The text after the last control. */
  tail: string;
}

/** The page's forms in document order, each with the controls that a browser would give it. */
export function readFormMarkup(dom: Document): FormMarkup[] {
  const reader = new MarkupReader();
  walk(
    dom,
    (node) => reader.enter(node),
    (node) => reader.leave(node),
  );
  return reader.finish();
}

class MarkupReader {
  readonly #forms: FormMarkup[] = [];
  readonly #labels = new Map<string, Element>();
  readonly #enclosingLabels = new Map<Element, Element>();
  readonly #adopted: Control[] = [];
  #open: { form: FormMarkup; scope: AnyNode } | undefined;
  #label: Element | undefined;
  #link: Element | undefined;
  #lastText = '';

  enter(node: AnyNode): boolean {
    if (isText(node)) this.#addText(node.data);
    if (!isTag(node)) return true;
    const { name, attribs } = node;
    if (CONTROLS.has(name)) {
      this.#addControl(node);
      return false;
    }
    if (name === 'form') this.#openForm(node);
    else if (name === 'a') this.#link = node;
    else if (name === 'label') {
      this.#label = node;
      if (attribs.for && !this.#labels.has(attribs.for)) this.#labels.set(attribs.for, node);
    }
    if (this.#open) this.#addText(name === 'img' ? ` ${attribs.alt ?? ''} ` : breaksWords(node) ? ' ' : '');
    return !isUnread(node);
  }

  leave(node: AnyNode): void {
    if (node === this.#open?.scope) this.#open = undefined;
    else if (node === this.#label) this.#label = undefined;
    else if (node === this.#link) this.#link = undefined;
  }

  finish(): FormMarkup[] {
    const byId = new Map(this.#forms.toReversed().map((form) => [form.element.attribs.id, form]));
    for (const control of this.#adopted) byId.get(control.element.attribs.form)?.controls.push(control);
    for (const form of this.#forms) {
      for (const [index, control] of form.controls.entries()) {
        control.label = this.#labelOf(control, form.controls[index + 1]?.before ?? form.tail);
      }
    }
    return this.#forms;
  }

  /** The parser leaves a form that opens between table rows empty, yet gives it the controls that follow. */
  #openForm(element: Element): void {
    const lead = this.#lastText.trim().slice(-80);
    const form: FormMarkup = { element, controls: [], text: '', linkText: '', lead, tail: '' };
    let scope = element;
    while (scope.name !== 'table' && scope.parent && isTag(scope.parent)) {
      if (!TABLE_PARTS.has(scope.parent.name)) break;
      scope = scope.parent;
    }
    this.#forms.push(form);
    this.#open = { form, scope };
  }

  #addText(text: string): void {
    if (text.trim() !== '') this.#lastText = text;
    const form = this.#open?.form;
    if (!form) return;
    const piece = text.slice(0, MAX_TEXT_LENGTH).replace(UNFOLDED_SPACE, ' ');
    const key = this.#link ? 'linkText' : 'text';
    if (form[key].length < MAX_TEXT_LENGTH) form[key] += this.#link ? ` ${piece}` : piece;
    if (form.tail.length < MAX_TEXT_LENGTH) form.tail += piece;
  }

  #addControl(element: Element): void {
    const form = this.#open?.form;
    const control: Control = { element, type: typeOf(element), label: '', before: form?.tail ?? '' };
    if (this.#label) this.#enclosingLabels.set(element, this.#label);
    if (element.attribs.form) this.#adopted.push(control);
    else form?.controls.push(control);
    if (form && control.type !== 'hidden') {
      form.tail = '';
      form.text += form.text.length < MAX_TEXT_LENGTH ? ' ' : '';
    }
  }

  #labelOf({ element, type, before }: Control, after: string): string {
    if (type === 'hidden') return '';
    const { attribs } = element;
    const label = this.#labels.get(attribs.id ?? '') ?? this.#enclosingLabels.get(element);
    const beside = type === 'checkbox' || type === 'radio' ? after : before;
    const candidates = BUTTON_TYPES.has(type)
      ? [element.name === 'button' ? shortText(element) : attribs.value, attribs.alt, attribs['aria-label']]
      : [label && shortText(label), attribs['aria-label'], attribs.placeholder, beside];
    const text = [...candidates, attribs.title].find((candidate) => candidate?.trim()) ?? '';
    return foldSpace(text.trim().slice(0, MAX_LABEL_LENGTH)).toWellFormed();
  }
}

function typeOf({ name, attribs }: Element): string {
  const type = attribs.type?.trim().toLowerCase() ?? '';
  if (name === 'input') return INPUT_TYPES.has(type) ? type : 'text';
  if (name === 'button') return type === 'reset' || type === 'button' ? type : 'submit';
  return name;
}

/** The words of a label, a button or an option, without those of the controls inside it. */
export function shortText(root: Element): string {
  let text = '';
  let nodes = 0;
  walk(root, (node) => {
    if (++nodes > MAX_LABEL_NODES) return false;
    if (isText(node)) text += node.data.trimStart() === '' ? ' ' : node.data;
    if (node === root || !isTag(node)) return true;
    if (node.name === 'img') text += ` ${node.attribs.alt ?? ''} `;
    else if (breaksWords(node)) text += ' ';
    return !CONTROLS.has(node.name) && !isUnread(node);
  });
  return foldSpace(text).slice(0, MAX_LABEL_LENGTH).toWellFormed();
}
