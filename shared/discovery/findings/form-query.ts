import { InputError } from '../../errors.ts';
import { cuesIn } from '../../page/forms/form-cues.ts';
import type { Form, FormField } from '../../page/forms/forms.ts';
import { visibleFields } from '../sites/search-forms.ts';
import { nameText, runsOf } from '../words/terms.ts';

const MAX_PAGES = 100;

export function isTextBox({ type }: FormField): boolean {
  return type === 'text' || type === 'search' || type === 'textarea';
}

/** The field that takes the terms: the one that is named, or the likeliest box, or else the first list. */
export function termField(form: Form, name?: string): FormField {
  const fields = visibleFields(form).filter(({ type }) => type !== 'password' && type !== 'file');
  const likeness = (field: FormField): number => {
    const { name, label, type } = field;
    const cues = cuesIn(runsOf(`${nameText(name)} ${label}`));
    return (
      4 * Number(isTextBox(field)) +
      2 * Number(cues.includes('query') || type === 'search') +
      Number(cues.includes('search'))
    );
  };
  const field =
    name === undefined
      ? fields.toSorted((a, b) => likeness(b) - likeness(a))[0]
      : fields.find((each) => each.name === name);
  if (field) return field;
  const names = fields.map((each) => each.name).filter(Boolean);
  throw new InputError(
    name === undefined
      ? 'That form has no field to fill.'
      : `That form has no field ${name}. It has: ${names.join(', ')}.`,
  );
}

/** The source of a query that sends each term through a form, and gives a row for each result. */
export function formQuery(url: string, form: Form, field: FormField, terms: string[]): string {
  const page = literal(url.replace(/[{}]/g, '$&$&'));
  const selector = `form:eq(${form.index})`;
  const box = literal(`${selector} input:not([type=hidden]):eq(0)`);
  const needsScripts = field.name === '' || !/^https?:/.test(form.action);
  const actions = needsScripts
    ? [
        '// Scripts send this form, so a browser fills it. Add paginate(selector) to go past the first page.',
        `visit(${page}),`,
        `textInput(${box}, '{term}'),`,
        `submit(${box}),`,
        'snapshot(),',
      ]
    : [
        `wget(${page}, { keep: false }),`,
        `submitForm('${selector}', { [${literal(field.name)}]: '{term}' }),`.replace(
          /\[("[a-z]\w*")\]/i,
          '$1',
        ),
        `paginate(':next-page', { items: ':record', limit: ${MAX_PAGES} }),`,
      ];
  const imports = needsScripts ? 'snapshot, submit, textInput, visit' : 'paginate, submitForm, wget';
  return `// Run this with: sitefold query FILE
// :record, :record-title and :next-page find their elements on each page. Any selector may take their place.
import { A, from, S, ${imports} } from 'sitefold/query';

const terms = [
${terms.map((term) => `  ${literal(term)},`).join('\n')}
];

export default from(terms.map((term) => ({ term })))
  .fetch(
    [
${actions.map((action) => `      ${action}`).join('\n')}
    ],
    { flattenPagesOrdinalKey: 'page' },
  )
  .flatSelect(
    S(':record'),
    {
      title: A(':record-title').text,
      url: A(':record-title').href,
      text: A.text,
      details: A('td, dd, + dd').texts,
    },
    { ordinalKey: 'place', joinType: 'inner' },
  );
`;
}

function literal(text: string): string {
  return JSON.stringify(text);
}
