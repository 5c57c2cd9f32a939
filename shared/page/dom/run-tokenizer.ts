import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Token, Tokenizer, TokenizerMode } from 'parse5';
import { isSpace, nameAt } from './markup-names.ts';

const { TokenType } = Token;

const [BANG, QUOTE, APOSTROPHE, SOLIDUS, LESS_THAN, EQUALS, GREATER_THAN] = [33, 34, 39, 47, 60, 61, 62];
/** Each attribute is compared with those before it. */
const MOST_ATTRIBUTES = 32;
const UNQUOTED_VALUE = /[^\t\n\f >]*/y;
const COMMENT_END = /--!?>/g;
/** Only after `<!--` and then `<script` can a script hold its own end tag. */
const COMMENTED_SCRIPT = /<script/i;

/**
 * parse5's tokenizer takes one character at a time, and makes two tokens of each word and its space. This one takes
 * whole texts, tags and comments at once, and leaves what is rare to it. It needs the input in one piece, and keeps no
 * source locations. It builds on protected members, which is why package.json pins parse5's version.
 */
export class RunTokenizer extends Tokenizer {
  private takesRuns = false;
  private markup = '';
  /** Where the next token starts. */
  private at = 0;

  read(text: string): void {
    this.markup = text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
    this.takesRuns = !text.includes('\0');
    this.preprocessor.bufferWaterline = Number.POSITIVE_INFINITY;
    this.write(this.markup, true);
  }

  protected override _stateData(code: number): void {
    const { markup, preprocessor } = this;
    const start = preprocessor.codePointStart;
    this.at = start;
    if (this.takesRuns) {
      this._emitCurrentCharacterToken(null);
      while (this.at < markup.length && this.state === TokenizerMode.DATA && this.takeToken());
    }
    if (this.at === start) super._stateData(code);
    else preprocessor.pos = this.at - 1;
  }

  private takeToken(): boolean {
    const { markup, at } = this;
    if (markup.charCodeAt(at) !== LESS_THAN) {
      const next = markup.indexOf('<', at);
      this.at = next < 0 ? markup.length : next;
      // A copy, or the text would keep the whole page in memory for as long as a query holds it.
      this.emitText(decoded(` ${markup.slice(at, this.at)}`.slice(1)));
      return true;
    }
    const second = markup.charCodeAt(at + 1);
    if (second === BANG) return this.takeComment();
    return second === SOLIDUS
      ? this.takeTag(TokenType.END_TAG, at + 2)
      : this.takeTag(TokenType.START_TAG, at + 1);
  }

  /** Leading white space is a token of its own, since the tree builder treats it differently. */
  private emitText(text: string): void {
    let spaces = 0;
    while (spaces < text.length && (isSpace(text.charCodeAt(spaces)) || text.charCodeAt(spaces) === 0x0d))
      spaces++;
    if (spaces > 0) {
      const chars = text.slice(0, spaces);
      this.handler.onWhitespaceCharacter({ type: TokenType.WHITESPACE_CHARACTER, chars, location: null });
    }
    if (spaces < text.length)
      this.handler.onCharacter({ type: TokenType.CHARACTER, chars: text.slice(spaces), location: null });
  }

  private takeComment(): boolean {
    const { markup, at } = this;
    if (!markup.startsWith('<!--', at)) return false;
    COMMENT_END.lastIndex = at + 2;
    const end = COMMENT_END.exec(markup)?.index ?? -1;
    if (end < at + 4 || markup.charCodeAt(end + 2) === BANG) return false;
    const data = markup.slice(at + 4, end);
    this.at = end + 3;
    this.handler.onComment({ type: TokenType.COMMENT, data, location: null });
    return true;
  }

  private takeTag(type: Token.TagToken['type'], start: number): boolean {
    const letter = this.markup.charCodeAt(start) | 0x20;
    if (!(letter >= 0x61 && letter <= 0x7a)) return false;
    const { written, name: tagName, tagID } = nameAt(this.markup, start, GREATER_THAN);
    const tag = {
      type,
      tagName,
      tagID,
      selfClosing: false,
      ackSelfClosing: false,
      attrs: [],
      location: null,
    };
    const end = this.readAttributes(tag, start + written.length);
    if (end < 0) return false;
    this.at = end;
    if (type === TokenType.END_TAG) {
      this.handler.onEndTag(tag);
      return true;
    }
    this.lastStartTagName = tagName;
    this.handler.onStartTag(tag);
    if (this.state !== TokenizerMode.DATA && this.state !== TokenizerMode.PLAINTEXT)
      this.takeRawText(tagName);
    return true;
  }

  /** Returns where the tag ends, or -1 for one that never does or that has very many attributes. */
  private readAttributes(tag: Token.TagToken, start: number): number {
    const { markup } = this;
    for (let at = start; at >= 0 && at < markup.length && tag.attrs.length < MOST_ATTRIBUTES; ) {
      const code = markup.charCodeAt(at);
      if (code === GREATER_THAN) return at + 1;
      tag.selfClosing = code === SOLIDUS;
      at = tag.selfClosing || isSpace(code) ? at + 1 : this.readAttribute(tag, at);
    }
    return -1;
  }

  private readAttribute(tag: Token.TagToken, start: number): number {
    const { markup } = this;
    const { written, name } = nameAt(markup, start, EQUALS);
    let at = afterSpace(markup, start + written.length);
    let value = '';
    if (markup.charCodeAt(at) === EQUALS) {
      const first = afterSpace(markup, at + 1);
      const quote = markup.charCodeAt(first);
      if (quote === QUOTE || quote === APOSTROPHE) {
        at = markup.indexOf(quote === QUOTE ? '"' : "'", first + 1);
        if (at < 0) return -1;
        value = markup.slice(first + 1, at++);
      } else {
        UNQUOTED_VALUE.lastIndex = first;
        value = UNQUOTED_VALUE.exec(markup)?.[0] ?? '';
        at = first + value.length;
      }
    }
    const attribute = { name, value: value.includes('&') ? decodeHTMLAttribute(value) : value };
    if (tag.attrs.length === 0) tag.attrs = [attribute];
    else if (Token.getTokenAttr(tag, name) === null) tag.attrs.push(attribute);
    return at;
  }

  /** The content of a script, a stylesheet, a title and the like, up to its end tag. */
  private takeRawText(tagName: string): void {
    const { markup, at, state } = this;
    const endTag = endTagOf(tagName);
    endTag.lastIndex = at;
    const end = endTag.exec(markup)?.index;
    if (end === undefined) return;
    const text = markup.slice(at, end);
    if (state === TokenizerMode.SCRIPT_DATA && text.includes('<!--') && COMMENTED_SCRIPT.test(text)) return;
    this.emitText(state === TokenizerMode.RCDATA ? decoded(` ${text}`.slice(1)) : text);
    this.at = end;
    this.state = TokenizerMode.DATA;
  }
}

const endTags = new Map<string, RegExp>();

/** Only the standard's few elements hold raw text. */
function endTagOf(tagName: string): RegExp {
  const endTag = endTags.get(tagName) ?? new RegExp(`</${tagName}[\\t\\n\\f />]`, 'gi');
  endTags.set(tagName, endTag);
  return endTag;
}

function decoded(text: string): string {
  return text.includes('&') ? decodeHTML(text) : text;
}

function afterSpace(markup: string, start: number): number {
  let at = start;
  while (at < markup.length && isSpace(markup.charCodeAt(at))) at++;
  return at;
}
