import { STYLE } from '../inline/text-line.ts';
import { isLanguageName } from './code-language.ts';
import type { Block, Container, PageBlocks } from './page-blocks.ts';

const MAX_LABELS = 6;
const MAX_LABEL_LENGTH = 60;
const PROSE = /^(?:p|h[1-6]|li|dt|dd|td|th|summary|caption)$/;
const TOOL = /copy|clipboard|toolbar/i;
const LANGUAGE_LABEL = /(?:^|[\s_-])lang(?:uage)?(?:[_-]?(?:name|label|tag))?(?!\S)/i;
/** Designers call running text "copy", and a question may be a button that opens its answer. */
const SENTENCE = /[.:?。：？]$|(?:\S+ ){4}/;
const TAB = /(?<![a-z])tab/i;

/** The outermost container that holds the code and nothing else but a few short labels. */
function frameOf(code: Container, { blocks, containers }: PageBlocks): Container {
  let frame = code;
  for (let outer = containers[code.parent]; outer && outer.parent > 0; outer = containers[outer.parent]) {
    if (outer.end - outer.first > MAX_LABELS + 1 || PROSE.test(outer.tag) || outer.tag === 'body') break;
    const isLabel = ({ text, container }: Block, index: number): boolean => {
      const { tag } = containers[container] as Container;
      return outer.first + index === code.first || (text.length <= MAX_LABEL_LENGTH && tag !== 'pre');
    };
    if (!blocks.slice(outer.first, outer.end).every(isLabel)) break;
    frame = outer;
  }
  return frame;
}

function kindOfLabel(
  block: Block,
  code: Container,
  containers: Container[],
): 'language' | 'tool' | undefined {
  const { tag, attributes } = containers[block.container] as Container;
  const names = `${block.inlineNames} ${attributes.class ?? ''}`;
  if (attributes.role === 'tab' || (tag === 'button' && TAB.test(names))) return undefined;
  if (SENTENCE.test(block.text) || 'aria-expanded' in attributes) return undefined;
  if (tag === 'button') return 'tool';
  if (PROSE.test(tag)) return undefined;
  const name = block.text.toLowerCase();
  const isNamed = /^[\w+#-]+$/.test(name) && LANGUAGE_LABEL.test(block.inlineNames || names);
  if (name === code.language || isLanguageName(name) || isNamed) return 'language';
  const [isCopy, before] = /^(?:(\S+) )?copy(?: code| to clipboard)?$/.exec(name) ?? [];
  const isButton = isCopy && (!before || /\P{L}/u.test(before) || isLanguageName(before));
  return isButton || TOOL.test(names) ? 'tool' : undefined;
}

/** Hides the name of the language and the buttons that stand around a block of code. A file's name stays. */
export function hideCodeLabels(page: PageBlocks): void {
  for (const code of page.containers) {
    if (code.language === undefined) continue;
    const { first, end } = frameOf(code, page);
    for (let index = first; index < end; index++) {
      const block = page.blocks[index] as Block;
      const kind = index === code.first ? undefined : kindOfLabel(block, code, page.containers);
      if (kind) block.runs = [[0, block.text.length, STYLE.hidden]];
      if (kind === 'language' && isLanguageName(block.text)) code.language ||= block.text.toLowerCase();
    }
  }
}
