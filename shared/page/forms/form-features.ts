import { isTag } from 'domhandler';
import type { AnyNode, Element } from '../dom/dom.ts';
import { cuesIn } from './form-cues.ts';
import { BUTTON_TYPES, type Control, type FormMarkup } from './form-markup.ts';

const MAX_CONTROLS = 60;
const MAX_PLACE_LENGTH = 1000;
const TRAP_LABEL = /leave this (field )?(empty|blank)|if you are (a )?human|do not fill/i;
const CONCEALED = /display: ?none|left: ?-\d{4}|honey|_hp\b|\bhp[_-]|gform_validation/i;
const TYPED = new Set(['text', 'search', 'email', 'tel', 'url', 'number']);

/** The names of the facts that hold for a form: its shape, and the cues and words in each of its places. */
export function formFeatures(form: FormMarkup): Set<string> {
  const shown = shownControls(form);
  const typed = shown.filter(({ type }) => TYPED.has(type));
  const shape = shapeOf(shown, typed);
  const features = new Set(['bias', `shape:${shape}`, ...countFeatures(form, shown, typed)]);
  for (const [place, texts] of Object.entries(placesOf(form, shown))) {
    const words = wordsOf(texts.join(' '));
    if (words.length === 0) continue;
    const isOwn = place !== 'links' && place !== 'lead' && place !== 'around' && place !== 'hidden';
    for (const cue of cuesIn(words)) {
      features.add(`cue:${place}:${cue}`);
      if (isOwn) features.add(`cue:${cue}`).add(`cue:${shape}:${cue}`);
    }
    if (place === 'links' || place === 'lead' || place === 'around' || place === 'text') continue;
    for (const word of words) if (word.length <= 20) features.add(`word:${place}:${word}`);
  }
  if (!features.has('cue:search') && !features.has('cue:query')) features.add(`shape:${shape}:no-search`);
  return features;
}

/** Without the fields that are there to catch robots. A form that is folded away whole keeps its own. */
function shownControls({ controls, element }: FormMarkup): Control[] {
  const all = controls.filter(({ type }) => type !== 'hidden').slice(0, MAX_CONTROLS);
  const shown = all.filter((control) => !isTrap(control, element));
  return shown.some(({ type }) => TYPED.has(type)) ? shown : all;
}

function isTrap({ element, type, label }: Control, form: Element): boolean {
  if (type !== 'text' && type !== 'textarea') return false;
  if (element.attribs.tabindex === '-1' || TRAP_LABEL.test(label)) return true;
  let node: AnyNode | null = element;
  for (let level = 0; level < 3 && node && isTag(node) && node !== form; level++, node = node.parent) {
    if (CONCEALED.test(attributes(node, ['style', 'class', 'name']).join(' '))) return true;
  }
  return false;
}

function placesOf(form: FormMarkup, shown: Control[]): Record<string, string[]> {
  const buttons = shown.filter(({ type }) => BUTTON_TYPES.has(type) && type !== 'reset');
  const fields = shown.filter(({ type }) => !BUTTON_TYPES.has(type));
  const hidden = form.controls.filter(({ type }) => type === 'hidden').slice(0, MAX_CONTROLS);
  const read = (controls: Control[], ...names: string[]): string[] =>
    controls.flatMap(({ element }) => attributes(element, names));
  return {
    form: attributes(form.element, ['id', 'name', 'class', 'role', 'aria-label', 'data-testid', 'onsubmit']),
    action: attributes(form.element, ['action']),
    names: read(fields, 'name', 'id', 'type', 'autocomplete'),
    styles: read(fields, 'class', 'role'),
    labels: [...fields.map(({ label }) => label), ...read(fields, 'placeholder', 'title', 'value')],
    submit: buttons.map(({ label }) => label),
    buttons: read(buttons, 'name', 'id', 'class', 'src'),
    hidden: hidden.flatMap(({ element }) =>
      attributes(element, ['name', 'value']).filter((text) => text.length < 40),
    ),
    text: [form.text],
    links: [form.linkText],
    lead: [form.lead],
    around: surroundings(form.element),
  };
}

function attributes({ attribs }: Element, names: string[]): string[] {
  return names.flatMap((name) => attribs[name]?.slice(0, 150) ?? []);
}

function surroundings(form: Element): string[] {
  const names: string[] = [];
  let node = form.parent;
  for (let level = 0; level < 2 && node && isTag(node) && node.name !== 'body'; level++, node = node.parent) {
    names.push(node.name, ...attributes(node, ['id', 'class', 'role']));
  }
  return names;
}

function wordsOf(text: string): string[] {
  const spaced = text.slice(0, MAX_PLACE_LENGTH).replace(/([a-z])(?=[A-Z])/g, '$1 ');
  return (
    spaced
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}]+/gu) ?? []
  );
}

/** The same cue means different things in different shapes: "sign up" beside a password, or beside one box. */
function shapeOf(shown: Control[], typed: Control[]): string {
  const has = (wanted: string): boolean => shown.some(({ type }) => type === wanted);
  if (has('password')) return typed.length > 1 ? 'long-password' : 'password';
  if (has('textarea')) return 'textarea';
  if (typed.length === 0) return has('select') || has('radio') || has('checkbox') ? 'choices' : 'buttons';
  return typed.length === 1 ? 'box' : 'boxes';
}

function countFeatures(form: FormMarkup, shown: Control[], typed: Control[]): string[] {
  const counts = new Map([['typed', typed.length]]);
  for (const { type } of shown) counts.set(type, (counts.get(type) ?? 0) + 1);
  const isPost = form.element.attribs.method?.trim().toLowerCase() === 'post';
  const features = [isPost ? 'method:post' : 'method:get'];
  for (const [type, count] of counts) {
    for (const least of [1, 2, 3, 5]) if (count >= least) features.push(`count:${type}:${least}`);
  }
  if (!shown.some(({ type }) => BUTTON_TYPES.has(type))) features.push('count:no-button');
  if (shown.some(({ element }) => element.attribs.onchange)) features.push('count:onchange');
  return features;
}
