import { isTag } from 'domhandler';
import { baseUrl, type Document, type Element, mayHold, walk } from '../dom/dom.ts';
import { formFeatures } from './form-features.ts';
import { type FormKind, type FormWeights, likeliestKind } from './form-kinds.ts';
import { BUTTON_TYPES, type Control, readFormMarkup, shortText } from './form-markup.ts';
import model from './forms.model.json' with { type: 'json' };

export interface FormField {
  name: string;
  /** An input's or a button's type, `select` or `textarea`. */
  type: string;
  label: string;
  value?: string;
  /** The labels of a list's options, or of the radio buttons or checkboxes that share the name. */
  options: string[];
}

export interface Form {
  index: number;
  kind: FormKind;
  /** Absolute. The page's own URL when the form names none. */
  action: string;
  method: 'GET' | 'POST';
  fields: FormField[];
}

const WEIGHTS: FormWeights = new Map(Object.entries(model.weights));

/** One for each `<form>`, in document order. */
export function extractForms(dom: Document, url: string): Form[] {
  if (!mayHold(dom, 'form')) return [];
  const base = baseUrl(dom, url);
  return readFormMarkup(dom).map((form, index) => {
    const action = form.element.attribs.action?.trim();
    return {
      index,
      kind: likeliestKind(formFeatures(form), WEIGHTS),
      action: action ? (URL.parse(action, base)?.href ?? action) : url,
      method: form.element.attribs.method?.trim().toLowerCase() === 'post' ? 'POST' : 'GET',
      fields: fieldsOf(form.controls),
    };
  });
}

function fieldsOf(controls: Control[]): FormField[] {
  const fields: FormField[] = [];
  const groups = new Map<string, FormField>();
  for (const { element, type, label } of controls) {
    const { name = '', value, checked } = element.attribs;
    if (BUTTON_TYPES.has(type) && !name && !label) continue;
    const isChoice = type === 'radio' || type === 'checkbox';
    let field = isChoice && name ? groups.get(`${type} ${name}`) : undefined;
    if (field) field.label = '';
    else {
      field = { name, type, label, options: type === 'select' ? optionsOf(element) : [] };
      fields.push(field);
    }
    if (isChoice) {
      groups.set(`${type} ${name}`, field);
      field.options.push(label || (value ?? ''));
      if (checked !== undefined) field.value ??= value ?? 'on';
    } else if (value !== undefined && type !== 'password') field.value = value;
  }
  return fields;
}

function optionsOf(select: Element): string[] {
  const options: string[] = [];
  walk(select, (node) => {
    if (!isTag(node) || node.name !== 'option') return true;
    options.push(node.attribs.label || shortText(node));
    return false;
  });
  return options.filter((option) => option !== '');
}
