import { isTag, isText } from 'domhandler';
import { existsOne } from 'domutils';
import { type Document, type Element, walk } from '../dom/dom.ts';
import { shortText } from '../forms/form-markup.ts';

const NEXT_WORDS =
  /^(?:(?:go to )?next(?: \d+)?(?: page| results?| records| hits)?|more results|older(?: posts| entries)?|weiter|nächste(?: seite)?|(?:page )?suivante?|siguiente|successiva|avanti|próxim[ao]|volgende|далее|следующая|次|次へ|次の?ページへ?|次の\s*\d+\s*件へ?|次の?結果|下一?[页頁]|다음)$/;
const NEXT_NAME = /(?:^|[\s_-])next(?:$|[\s_-]|page)/i;
const DECORATION = /^[\s[(]+|[\s\])>»›→▶►＞…]+$/g;

interface Step {
  element?: Element;
  label: string;
}

/** The link or button that leads to the next page of results, by the surest sign that the page has. */
export function findNextPage(dom: Document): Element | undefined {
  const steps = stepsOf(dom);
  const controls = steps.flatMap(({ element, label }) => (element ? { element, label } : []));
  const wordings = ({ attribs }: Element, label: string): string[] =>
    [label, attribs['aria-label'], attribs.title].map((text = '') =>
      text.toLowerCase().replace(DECORATION, ''),
    );
  const isNamedNext = ({ attribs, parent }: Element): boolean =>
    NEXT_NAME.test(
      `${attribs.class ?? ''} ${attribs.id ?? ''} ${parent && isTag(parent) ? (parent.attribs.class ?? '') : ''}`,
    );
  const signs: ((element: Element, label: string) => boolean)[] = [
    ({ attribs }) => /\bnext\b/i.test(attribs.rel ?? ''),
    (element, label) => wordings(element, label).some((text) => NEXT_WORDS.test(text)),
    (element, label) => label.length < 20 && isNamedNext(element),
    (element, label) => /^[>›→＞]$/.test(label) && !sendsAChoice(element),
  ];
  for (const sign of signs) {
    const control = controls.findLast(({ element, label }) => sign(element, label));
    if (control) return control.element;
  }
  // A double arrow means "last" beside numbers, and "next" without them.
  return nextNumber(steps) ?? controls.findLast(({ label }) => /^(»|>>)$/.test(label))?.element;
}

/** An arrow beside a menu or a search box means "go". */
function sendsAChoice(control: Element): boolean {
  let form = control.name === 'a' || 'name' in control.attribs ? null : control.parent;
  while (form && !(isTag(form) && form.name === 'form')) form = form.parent;
  const isChoice = ({ name, attribs }: Element): boolean =>
    name === 'select' || (name === 'input' && /^(text|search|number|email|)$/i.test(attribs.type ?? ''));
  return form !== null && existsOne(isChoice, form.children);
}

/** The page's usable links and buttons, and the text between them. */
function stepsOf(dom: Document): Step[] {
  const steps: Step[] = [];
  walk(dom, (node) => {
    if (isText(node)) for (const label of node.data.match(/[\p{L}\p{N}]+/gu) ?? []) steps.push({ label });
    if (!isTag(node)) return true;
    const { name, attribs } = node;
    if (!isButton(node) && name !== 'a') return !['script', 'style', 'select', 'template'].includes(name);
    const label = (name === 'input' ? (attribs.alt ?? attribs.value ?? '') : shortText(node)).trim();
    steps.push({ element: leadsOn(node) ? node : undefined, label });
    return false;
  });
  return steps;
}

function isButton({ name, attribs }: Element): boolean {
  return name === 'button'
    ? attribs.type !== 'button'
    : name === 'input' && /^(submit|image)$/i.test(attribs.type ?? '');
}

function leadsOn(control: Element): boolean {
  const { attribs, parent } = control;
  const states = `${attribs.class ?? ''} ${parent && isTag(parent) ? (parent.attribs.class ?? '') : ''}`;
  if (
    'disabled' in attribs ||
    'aria-current' in attribs ||
    /\b(disabled|current|active|selected)\b/.test(states)
  )
    return false;
  return isButton(control) || /^(?!#|javascript:)./i.test(attribs.href ?? '');
}

/** In a row of page numbers, the present one is no link. */
function nextNumber(steps: Step[]): Element | undefined {
  const numberAt = (at: number): number => Number(/^\[?\s*(\d+)\s*\]?$/.exec(steps[at]?.label ?? '')?.[1]);
  return steps.findLast(
    ({ element }, at) => element && !steps[at - 1]?.element && numberAt(at) === numberAt(at - 1) + 1,
  )?.element;
}
