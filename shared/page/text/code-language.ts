import { isTag } from 'domhandler';
import type { Element } from '../dom/dom.ts';
import { classesOf } from '../inline/class-hints.ts';
import { markedCodeIn } from '../inline/code-text.ts';

/** Needed only where a page gives the bare name, as in `class="code python"`. */
const LANGUAGES = new Set(
  `abap ada apache applescript asm assembly autohotkey awk bash bat batch c c# c++ clojure cmake cobol coffeescript console cpp
  crystal cs csharp css csv cuda dart delphi diff docker dockerfile elisp elixir elm emacs-lisp erlang f# fish fortran fsharp
  gdscript glsl go golang gradle graphql groovy haskell hcl html html5 http ini java javascript jinja js json json5 jsonc jsx julia
  kotlin latex less lisp lua make makefile markdown matlab md mermaid mysql nasm nginx nim nix objc objective-c objectivec
  ocaml pascal perl pgsql php plsql postgresql powershell prolog properties protobuf ps1 py pycon python python3 r racket rb rs rst
  ruby rust sas sass scala scheme scss sed sh shell shell-session smalltalk solidity sparql sql stata svelte swift tcl
  terraform tex toml ts tsx typescript vb vba vbnet verilog vhdl vim vue wasm xml xslt yaml yml zig zsh`.split(
    /\s+/,
  ),
);
/** What highlighters write for code of no language. */
const UNSTATED =
  /^(?:default|none|plain|plaintext|nohighlight|undefined|fallback|rouge|auto|generic|null|unknown)$/;
const NAME = /^[a-z][\w+#.-]{0,24}$/;
const PREFIXED =
  /^(?:language-|lang[-:]|mw-highlight-lang-|highlight-(?:source-|text-)?|src-|source-|brush:)(.+?);?$/;
const SAYS_CODE = /code|highlight|hljs|source|listing|syntax/i;
const MAX_WRAPPERS = 7;

export function isLanguageName(text: string): boolean {
  return LANGUAGES.has(text.toLowerCase());
}

/** Around the code, `lang-de` or `highlight-box` says something else, so there a name must be known. */
function statedBy(element: Element, isWrapper: boolean): string | undefined {
  const { class: names = '', lang = '', ...attribs } = element.attribs;
  const stated =
    attribs['data-language'] ??
    attribs['data-lang'] ??
    attribs['data-code-language'] ??
    attribs['data-enlighter-language'];
  if (stated && (!isWrapper || isLanguageName(stated))) return stated;
  const classes = names.includes('brush:')
    ? names.replace(/brush:\s+/, 'brush:').split(/\s+/)
    : classesOf(element);
  for (const name of classes) {
    const language = PREFIXED.exec(name)?.[1];
    const isSure = isWrapper ? /^(?:language-\w{3}|mw-)/.test(name) : /^(?:lang|brush|src)/.test(name);
    if (language && (isSure || isLanguageName(language))) return language;
  }
  if (isWrapper && !SAYS_CODE.test(names)) return undefined;
  return [...classes, lang].find((name) => name.length > 0 && isLanguageName(name));
}

/** The language that a block of code is marked with, on itself, its `<code>` or a wrapper. Empty for none. */
export function languageOf(block: Element): string {
  const inner =
    block.children.slice(0, 4).find((node): node is Element => isTag(node) && node.name === 'code') ??
    markedCodeIn(block);
  let stated = (inner && statedBy(inner, false)) ?? statedBy(block, false);
  let wrapper = block.parent;
  for (let depth = 0; !stated && depth < MAX_WRAPPERS && wrapper && isTag(wrapper); depth++) {
    if (/^(?:body|main|article|section)$/.test(wrapper.name) || wrapper.children.length > 12) break;
    stated = statedBy(wrapper, true);
    wrapper = wrapper.parent;
  }
  const language = stated?.toLowerCase() ?? '';
  return NAME.test(language) && !UNSTATED.test(language) ? language : '';
}
