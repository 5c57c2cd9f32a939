import { attributesOf, type Outline, TEXT } from '../page/layout/outline.ts';

const MAX_CLASSES = 24;
const MAX_NAME_LENGTH = 40;

/** Each element's tag, ID and classes, as `div #post-0 .entry`. */
export function keysOf(outline: Outline): string[] {
  const byTag = new Map<string, Map<string, string>>();
  return outline.map((node) => {
    const { name } = node;
    if (name === TEXT) return TEXT;
    const { id, class: classes } = attributesOf(node);
    let kind = name;
    if (classes) {
      const kinds = byTag.get(name) ?? (byTag.set(name, new Map()).get(name) as Map<string, string>);
      kind = kinds.get(classes) ?? [name, ...classNames(classes)].join(' ');
      kinds.set(classes, kind);
    }
    return id ? `${name} ${generalize(`#${id.replace(/\s/g, '_')}`)}${kind.slice(name.length)}` : kind;
  });
}

/** The key without its ID, where there are classes to go by. */
export function kindOf(key: string): string {
  const id = key.indexOf(' ');
  const classes = key[id + 1] === '#' ? key.indexOf(' ', id + 1) : -1;
  return classes < 0 ? key : key.slice(0, id) + key.slice(classes);
}

/** Numbers become 0, for they change from page to page. */
export function generalize(name: string): string {
  return name.replace(/\d+/g, '0').slice(0, MAX_NAME_LENGTH);
}

function classNames(classes: string): string[] {
  const names = classes.split(/\s+/, MAX_CLASSES).filter(Boolean);
  return [...new Set(names.map((name) => generalize(`.${name}`)))].sort();
}
